import type { JSX } from "preact";
import { missionAddress } from "../addresses.ts";
import { Tag } from "../tag.tsx";

export interface ShownAction {
  readonly tool: string;
  readonly status: keyof typeof TONES;
  readonly mission?: string;
  readonly refusal?: string;
}

const TONES = { running: "active", done: "good", refused: "bad" } as const;

/** One call of a tool. */
export function ActionLine({ tool, status, mission, refusal }: ShownAction): JSX.Element {
  return (
    <div class="action">
      <Tag tone={TONES[status]}>{status}</Tag>
      <code>{tool}</code>
      {mission && <a href={missionAddress(mission)}>Mission {mission.slice(0, 6)}</a>}
      {refusal && <span class="hint">{refusal}</span>}
    </div>
  );
}
