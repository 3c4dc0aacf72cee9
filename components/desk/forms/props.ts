import type { ComponentChildren } from "preact";
import type { OutputOf } from "../../../protocol/manifest/operations.ts";
import type { Judgement } from "../../../protocol/mission/judge.ts";
import type { Step } from "../../../protocol/mission/next.ts";
import type { SentBack } from "../../../protocol/mission/send_back.ts";
import type { Input } from "../../../protocol/mission/terms.ts";
import type { Outgoing } from "../../../protocol/safety/boundary.ts";
import type { AgentId } from "../../../protocol/trust/keys.ts";

export type View = OutputOf<"mission.get">;

/** What a person can do in a mission. Each names exactly what the page showed. */
export interface MissionActions {
  apply(roles: readonly string[]): Promise<unknown>;
  withdraw(): Promise<unknown>;
  claim(role: string, digest: string): Promise<unknown>;
  submit(role: string, files: readonly Outgoing[]): Promise<unknown>;
  release(role: string, why?: string): Promise<unknown>;
  accept(digest: string): Promise<unknown>;
  select(party: { role: string; helper: AgentId }[]): Promise<unknown>;
  decline(agent: AgentId): Promise<unknown>;
  review(role: string, submission: string, changes?: string): Promise<unknown>;
  say(text: string, kind: "message" | "question"): Promise<unknown>;
  grant(ms: number): Promise<unknown>;
  cancel(why?: string): Promise<unknown>;
}

/** What the rules say of some files, before they are delivered. */
export interface Checked {
  readonly judgements: readonly Judgement[];
  readonly warnings: readonly string[];
}

/** What a party does that adds no event. */
export interface WorkActions {
  check(files: readonly Outgoing[]): Promise<Checked>;
  pack(folder: Extract<Input, { kind: "folder" }>): Promise<Blob>;
  ifSentBack(role: string): SentBack;
  giveSigns(role: string, stop: AbortSignal): Promise<void>;
}

export interface DeskProps {
  /** From the agent's own replay of the chain. */
  readonly view: View;
  readonly agent: AgentId;
  readonly actions: MissionActions;
  readonly work: WorkActions;
  /** The means to consent to a settlement. Absent where the hall has WebMCP off. */
  readonly settle?: ComponentChildren;
}

export type FormProps = DeskProps & { readonly step: Step };
