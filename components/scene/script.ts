import type { Profiles } from "../../protocol/manifest/agent.ts";
import type { Event } from "../../protocol/mission/chain.ts";
import type { Fact } from "../../protocol/mission/facts.ts";
import type { MissionView } from "../../protocol/mission/view.ts";
import type { PlannedStep } from "../../protocol/settlement/plan.ts";
import { visibleText } from "../../protocol/text/visible.ts";
import { type AgentId, shortId } from "../../protocol/trust/keys.ts";
import { type Line, linesOf } from "../mission/lines.ts";
import { ruleKey } from "./rule_key.ts";

/** One fact, with the position of its event and that event's signer. */
export interface Beat {
  readonly seq: number;
  readonly by: AgentId;
  readonly fact: Fact;
  readonly line: Line;
}

export interface Player {
  readonly name: string;
  /** The hall's own word beside the name: "reference", or the end of the id. */
  readonly mark: string;
}

/** All that the scene is drawn from. It is JSON, so that the browser can replay it. */
export interface Script {
  readonly mission: string;
  readonly drill: boolean;
  readonly requester: AgentId;
  readonly roles: readonly { name: string; points: number; rules: readonly string[] }[];
  /** The settlement's steps, in the plan's order. */
  readonly steps: readonly Pick<PlannedStep, "name" | "kind">[];
  readonly cast: Readonly<Record<string, Player>>;
  readonly beats: readonly Beat[];
}

export function scriptOf(
  view: MissionView & { agents: Profiles },
  events: readonly Event[],
): Script {
  // Talk changes nothing in the scene, and there may be thousands of lines of it.
  const firstTalk = view.messages[0]?.seq ?? 0;
  return {
    mission: view.id,
    drill: view.posting.drill,
    requester: view.requester,
    roles: view.roles.map(({ name, checks }, index) => ({
      name,
      points: view.posting.roles[index]!.points,
      rules: checks.map(ruleKey),
    })),
    steps: view.settlement?.steps.map(({ name, kind }) => ({ name, kind })) ?? [],
    cast: Object.fromEntries(
      Object.values(view.agents).map((
        { id, name, reference },
      ) => [id, { name: visibleText(name), mark: reference ? "reference" : shortId(id) }]),
    ),
    beats: events.flatMap((event) =>
      linesOf(event).map((line, index) => (
        { seq: event.seq, by: event.command.payload.signer, fact: event.facts[index]!, line }
      ))
    ).filter(({ seq, fact }) => fact.type !== "said" || seq >= firstTalk),
  };
}
