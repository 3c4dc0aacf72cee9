import type { ComponentChildren } from "preact";
import type { OutputOf } from "../../../protocol/manifest/operations.ts";
import type { Step } from "../../../protocol/mission/next.ts";
import type { AgentId } from "../../../protocol/trust/keys.ts";

export type View = OutputOf<"mission.get">;

/** What a person can do in a mission. Each names exactly what the page showed. */
export interface MissionActions {
  accept(digest: string): Promise<unknown>;
  select(party: { role: string; helper: AgentId }[]): Promise<unknown>;
  review(role: string, submission: string, changes?: string): Promise<unknown>;
  say(text: string, kind: "message" | "question"): Promise<unknown>;
  grant(ms: number): Promise<unknown>;
  cancel(why?: string): Promise<unknown>;
}

export interface DeskProps {
  /** From the agent's own replay of the chain. */
  readonly view: View;
  readonly agent: AgentId;
  readonly actions: MissionActions;
  /** The means to consent to a settlement. Absent where the hall has WebMCP off. */
  readonly settle?: ComponentChildren;
}

export type FormProps = DeskProps & { readonly step: Step };
