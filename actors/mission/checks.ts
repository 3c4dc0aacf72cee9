import { about, dueChecks, type DueRule } from "../../protocol/mission/checks.ts";
import type { Result } from "../../protocol/mission/facts.ts";
import { mustRead } from "../../protocol/mission/files.ts";
import { deliveredOf } from "../../protocol/mission/judge.ts";
import type { MissionId } from "../../protocol/mission/names.ts";
import { encodeReasons } from "../../protocol/mission/note.ts";
import { draftOf, lastTenure, type Mission, type Role } from "../../protocol/mission/state.ts";
import { filesOfEvents } from "../../protocol/mission/tombstone.ts";
import { failUnreadable } from "../../protocol/rules/file_text.ts";
import { readPointer } from "../../protocol/rules/pull_request/pointer.ts";
import { fail } from "../../protocol/rules/reasons.ts";
import { digestOf } from "../../protocol/trust/digest.ts";
import { SALT_BYTES, salted } from "../../protocol/trust/salted.ts";
import type { Context } from "../context.ts";
import { attest, type Attestation } from "../github/attest.ts";
import type { MissionActor } from "./actor.ts";
import { BatchRecord } from "./batch_record.ts";
import type { Missions } from "./missions.ts";
import type { Timer } from "../runtime/timers.ts";

interface Accounts {
  githubIdOf(owner: string): Promise<number | undefined>;
}

/** A submission that waits for the hall, in the state in which it was found. */
interface WaitingSubmission {
  readonly actor: MissionActor;
  readonly mission: Mission;
  readonly role: Role;
  readonly due: readonly DueRule[];
}

type Finding = Attestation & Pick<Result, "output" | "index">;

/**
 * Gives the hall's verdict on a submission. The rules run outside the mission's mailbox. A rule
 * that is pending, or a check that broke, records nothing: its timer stays, and fires again.
 */
export async function checkSubmission(
  context: Context,
  missions: Missions,
  owners: Accounts,
  { subject }: Timer,
): Promise<void> {
  const [id, name] = subject.split(" ") as [MissionId, string];
  const dueIn = (mission: Mission): DueRule[] =>
    dueChecks(mission, roleIn(mission, name)).filter(({ by }) => by === mission.hall);
  // The commit that set this timer may be the last that memory has. If not, `record` finds that out.
  await missions.readUnless(id, (mission) => mission.roles.length > 0 && dueIn(mission).length > 0);
  for (const strength of ["recomputed", "attested"]) {
    const actor = await missions.run(id, (actor) => Promise.resolve(actor));
    const mission = actor.chain.mission!;
    const [role, due] = [roleIn(mission, name), dueIn(mission)];
    if (due[0]?.strength !== strength) continue;
    const waiting = { actor, mission, role, due };
    const finding = strength === "recomputed"
      ? recompute(context, waiting)
      : askGitHub(context, owners, waiting);
    const findings = await finding.catch(async (error) => {
      if (await stillWaits(missions, waiting) && !await losesInput(context, waiting)) throw error;
      return [];
    });
    await record(missions, waiting, findings);
  }
}

/** A removal can take a file from under its check. That ends the wait, and is no failure. */
async function stillWaits(
  missions: Missions,
  { mission, role }: WaitingSubmission,
): Promise<boolean> {
  const { chain } = await missions.read(mission.id);
  const { state, submission } = roleIn(chain.mission!, role.terms.name);
  return state.status === "checking" && submission!.id === role.submission!.id;
}

/** Whether a removal from its batch, which takes the one stored copy, has yet to reach this mission. */
async function losesInput(
  { store }: Context,
  { actor: { chain, files }, mission: { requester, terms } }: WaitingSubmission,
): Promise<boolean> {
  if (!terms.batch) return false;
  const removed = await new BatchRecord(store, requester.agent, terms.batch.name).removed();
  const posted = await filesOfEvents(chain.events.slice(0, 1), files.read);
  return posted.some(({ file }) => removed.has(file.digest));
}

async function recompute(
  { checker }: Context,
  { actor, mission, role }: WaitingSubmission,
): Promise<Finding[]> {
  const posting = await actor.files.posting();
  const job = {
    posting,
    role: role.terms.name,
    delivered: deliveredOf(mission),
    atHand: actor.files.takeOutputs(),
  };
  return await checker.run("judge", job, actor.files.read);
}

async function askGitHub(
  context: Context,
  owners: Accounts,
  waiting: WaitingSubmission,
): Promise<Finding[]> {
  const { actor: { chain, files }, mission, role, due } = waiting;
  const { outputs } = (await files.posting()).roles.find(({ name }) => name === role.terms.name)!;
  const { owner } = lastTenure(role);
  const author = owner === undefined ? undefined : await owners.githubIdOf(owner);
  const binding = chain.events.find(({ facts }) => facts.some(({ type }) => type === "bound"))!;
  const pact = { digest: draftOf(mission)!.digest, boundAt: binding.at };

  const judge = async ({ output: file, index }: DueRule): Promise<Attestation> => {
    const rule = outputs.find(({ name }) => name === file)!.rules[index]!;
    if (rule.rule !== "pull-request") throw new Error(`Cannot attest a ${rule.rule} rule`);
    const bytes = await mustRead(files.read, deliveredOf(mission).get(file)!, file);
    const read = readPointer(rule, { name: file, bytes });
    if (!read.ok) return failUnreadable(read);
    if (author === undefined) {
      const problem = "this agent has no owner who signed in with GitHub, so no pull request " +
        "can be its own. Release the role.";
      return fail("no_github_account", { file }, problem);
    }
    return await attest(context, { rule, file, pointer: read.pointer, pact, author }, {
      subject: `${role.submission!.id} ${file} ${index}`,
      user: `${mission.id} ${role.terms.name}`,
    });
  };
  const findings: Finding[] = [];
  for (const check of due) findings.push({ ...check, ...await judge(check) });
  return findings;
}

async function record(
  missions: Missions,
  waiting: WaitingSubmission,
  findings: Finding[],
): Promise<void> {
  const { name } = waiting.role.terms;
  const submission = waiting.role.submission!.id;
  const decided = findings.flatMap(({ output, index, status, code, saw }): Result[] =>
    status === "pending" ? [] : [{ output, index, status, code, ...saw && { saw } }]
  );
  if (decided.length === 0) return;
  const reasons = findings.flatMap(({ status, reasons }) => status === "fail" ? reasons : []);
  const salt = crypto.getRandomValues(new Uint8Array(SALT_BYTES));
  const bytes = reasons.length > 0 ? salted(salt, encodeReasons(reasons)) : undefined;
  const note = bytes && { digest: digestOf(bytes), size: bytes.length };

  await missions.run(waiting.mission.id, (actor) =>
    actor.tell((now) => {
      const role = roleIn(now, name);
      const results = decided.filter((result) => about(dueChecks(now, role), result));
      if (role.submission?.id !== submission || results.length === 0) return undefined;
      return { type: "verdict", role: name, submission, results, reasons: note };
    }, note ? actor.files.fileStore.writes({ digest: note.digest, bytes, marks: [] }) : []));
}

function roleIn(mission: Mission, name: string): Role {
  return mission.roles.find(({ terms }) => terms.name === name)!;
}
