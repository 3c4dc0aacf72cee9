import { about, dueChecks } from "../protocol/mission/checks.ts";
import type { Result } from "../protocol/mission/facts.ts";
import { deliveredOf } from "../protocol/mission/judge.ts";
import type { MissionId } from "../protocol/mission/names.ts";
import { encodeReasons } from "../protocol/mission/note.ts";
import type { Mission, Role } from "../protocol/mission/state.ts";
import { digestOf } from "../protocol/trust/digest.ts";
import { SALT_BYTES, salted } from "../protocol/trust/salted.ts";
import type { Context } from "./context.ts";
import type { Missions } from "./mission/missions.ts";
import type { Timer } from "./runtime/timers.ts";

/**
 * Gives the hall's verdict on a submission. The rules run outside the mission's mailbox. A rule
 * that is pending, or a check that broke, records nothing: its timer stays, and fires again.
 */
export async function verify(
  { checker }: Context,
  missions: Missions,
  { subject }: Timer,
): Promise<void> {
  const [id, name] = subject.split(" ") as [MissionId, string];
  const roleIn = (mission: Mission): Role =>
    mission.roles.find(({ terms }) => terms.name === name)!;
  const { chain, files } = await missions.read(id);
  const mission = chain.mission!;
  if (!dueChecks(mission, roleIn(mission)).some(({ by }) => by === mission.hall)) return;
  const submission = roleIn(mission).submission!.id;

  const job = { posting: await files.posting(), role: name, delivered: deliveredOf(mission) };
  const judgements = await checker.run("judge", job, files.read);
  const decided = judgements.flatMap(({ output, index, status, code }): Result[] =>
    status === "pending" ? [] : [{ output, index, status, code }]
  );
  const reasons = judgements.flatMap(({ status, reasons }) => status === "fail" ? reasons : []);
  const salt = crypto.getRandomValues(new Uint8Array(SALT_BYTES));
  const bytes = reasons.length > 0 ? salted(salt, encodeReasons(reasons)) : undefined;
  const note = bytes && { digest: digestOf(bytes), size: bytes.length };

  await missions.run(id, (actor) =>
    actor.tell((now) => {
      const role = roleIn(now);
      const results = decided.filter((result) => about(dueChecks(now, role), result));
      if (role.submission?.id !== submission || results.length === 0) return undefined;
      return { type: "verdict", role: name, submission, results, reasons: note };
    }, note ? files.shelf.writes({ digest: note.digest, bytes, marks: [] }) : []));
}
