import { roleNamed } from "../../protocol/mission/commands/kind.ts";
import { deliveredOf } from "../../protocol/mission/judge.ts";
import type { FileRef, MissionId } from "../../protocol/mission/names.ts";
import type { PostedRole } from "../../protocol/mission/posting_schema.ts";
import { draftOf, lastTenure } from "../../protocol/mission/state.ts";
import { rolesBefore } from "../../protocol/mission/terms.ts";
import { type MessageView, viewOf } from "../../protocol/mission/view.ts";
import type { Reason } from "../../protocol/rules/rule.ts";
import type { Digest } from "../../protocol/trust/digest.ts";
import type { AgentId } from "../../protocol/trust/keys.ts";
import type { MissionRules } from "./dry_run.ts";
import { type Failure, failuresOf } from "./failures.ts";
import type { Mirror } from "../mirror.ts";

/** All that a holder, or a runner, needs for one role. */
export interface Job extends MissionRules {
  readonly mission: MissionId;
  readonly requester: AgentId;
  readonly pact: Digest;
  readonly role: PostedRole;
  readonly readMany?: Mirror["readMany"];
  /** The accepted outputs of the roles before this one. */
  readonly earlier: ReadonlyMap<string, FileRef>;
  /** The attempt that the next submission spends, from 1. */
  readonly attempt: number;
  readonly deadline: number | undefined;
  readonly messages: readonly MessageView[];
  /** Why the last try did not pass. */
  readonly feedback: readonly Reason[];
  /** Why each of the role's earlier holders lost it, oldest first. */
  readonly failures?: readonly Failure[];
}

/** The part of a job that says what a role's folder holds. */
export type RoleFiles = Pick<
  Job,
  "posting" | "role" | "read" | "readMany" | "earlier" | "delivered"
>;

export async function jobOf(mirror: Mirror, name: string): Promise<Job> {
  const { mission, read } = mirror;
  const held = roleNamed(mission, name, "lay out the role");
  const posting = await mirror.posting();
  const { roles, messages } = await viewOf(mirror.chain, posting, read);
  const index = mission.roles.indexOf(held);
  const role = posting.roles[index]!;
  const delivered = deliveredOf(mission);
  const before = rolesBefore(posting.roles, role).flatMap(({ outputs }) => outputs);
  return {
    mission: mission.id,
    requester: mission.requester.agent,
    pact: draftOf(mission)!.digest,
    posting,
    read,
    readMany: mirror.readMany,
    delivered,
    role,
    earlier: new Map(
      [...delivered].filter(([name]) => before.some((output) => output.name === name)),
    ),
    attempt: lastTenure(held).attempts + 1,
    deadline: roles[index]!.deadline,
    messages,
    feedback: roles[index]!.submission?.reasons ?? [],
    failures: await failuresOf(mirror, held),
  };
}
