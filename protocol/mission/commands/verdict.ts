import * as z from "zod";
import { GuildError, invalid } from "../../errors.ts";
import { LIMITS } from "../../limits.ts";
import { formatPath } from "../../parse.ts";
import { shortfallOf } from "../../rules/tests/counts.ts";
import { Digest } from "../../trust/digest.ts";
import { about, dueChecks, type DueRule } from "../checks.ts";
import { type Fact, Result } from "../facts.ts";
import { NoteRef, RoleName } from "../names.ts";
import type { Mission, Role } from "../state.ts";
import { commandKind, expectCurrent, LOOK_AGAIN, roleNamed, wrongStatus } from "./kind.ts";

export const verdict = commandKind({
  schema: z.strictObject({
    type: z.literal("verdict"),
    role: RoleName,
    submission: Digest,
    results: z.array(Result).min(1).max(LIMITS.roleOutputs * LIMITS.outputRules),
    reasons: NoteRef.optional().describe("A JSON list of reasons. A failure needs them."),
  }).describe("Give the verdict of rules that are yours to check, as hall, runner or reviewer."),
  sender: "anyone",
  decide(mission, { role: name, submission, results, reasons }, { agent }) {
    const role = roleNamed(mission, name, "give a verdict");
    if (role.state.status !== "checking") throw wrongStatus(role, "give a verdict");
    const due = dueChecks(mission, role).filter(({ by }) => by === agent);
    for (const result of results) {
      const where = `${formatPath([result.output])}[${result.index}]`;
      const check = about(due, result);
      if (!check) {
        const message = "That rule does not wait for your verdict now.";
        throw new GuildError("not_checker", message, { where, next: LOOK_AGAIN });
      }
      const message = about(results, result) === result
        ? contradiction(check, result) ?? reuse(mission, role, result)
        : "is given twice; give it once";
      if (message) throw invalid("The verdict", [{ where, message }]);
    }
    expectCurrent("submission", submission, role.submission!.id);

    const checked: Fact = { type: "checked", role: name, by: agent, results, reasons };
    if (results.every(({ status }) => status === "pass")) return [checked];
    if (!reasons) {
      const message = "are missing; tell the helper what to change";
      throw invalid("The verdict", [{ where: "reasons", message }]);
    }
    return [checked, { type: "returned", role: name, byOpinion: due[0]!.strength === "judged" }];
  },
});

function contradiction({ rule }: DueRule, result: Result): string | undefined {
  const { status, code, ran, saw, counts, score } = result;
  if ((status === "pass") !== (code === "ok")) return 'the code is "ok" for a pass, and only then';
  if ((rule === "command") !== (ran !== undefined)) {
    return 'a command rule has "ran", and no other rule does';
  }
  if (ran && (status === "pass") !== (ran.exit === 0)) {
    return "a command passes when it exits 0, and only then";
  }
  if (rule === "tests" ? status === "pass" && !counts : counts) {
    return 'a tests rule that passes has "counts", and no other rule does';
  }
  if (score && !(counts && status === "pass")) return 'only a tests rule that passes has "score"';
  const shortfall = counts && status === "pass" && shortfallOf(counts);
  if (shortfall) return `its counts are not those of a pass: ${shortfall}`;
  if ((rule === "pull-request" && status === "pass") !== (saw !== undefined)) {
    return 'a pull-request rule that passes has "saw", and no other result does';
  }
  return undefined;
}

function reuse({ roles }: Mission, role: Role, { saw }: Result): string | undefined {
  const isSame = (other: Result): boolean =>
    other.saw?.repoId === saw!.repoId && other.saw.number === saw!.number;
  const user = saw &&
    roles.find((other) => other !== role && other.submission?.results.some(isSame));
  return user && `that pull request has already passed for the role ${user.terms.name}`;
}
