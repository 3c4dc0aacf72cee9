import type { Result } from "../../protocol/mission/facts.ts";
import {
  type Claim,
  judgePull,
  judgePullRequest,
} from "../../protocol/rules/pull_request/verdict.ts";
import { fail, pending } from "../../protocol/rules/reasons.ts";
import type { RuleResult } from "../../protocol/rules/rule.ts";
import type { Context } from "../context.ts";
import { type Store, unchanged } from "../runtime/store.ts";
import { type GitHub, GitHubUnavailable } from "./api.ts";
import { readFiles, readPull, readReports, showsRepository } from "./pulls.ts";

/** Until when GitHub wants no requests, for the hall's other instances and for its next start. */
const REST_KEY = ["github-rest"];

export type Attestation = RuleResult & Pick<Result, "saw">;

/**
 * Reads GitHub and judges `claim`, which the role `user` makes. It is pending, with nothing sent,
 * if it is not yet the turn of `subject`, which names one rule of one submission.
 */
export async function attest(
  { github, store, report }: Context,
  claim: Claim,
  { subject, user }: { subject: string; user: string },
): Promise<Attestation> {
  const { file } = claim;
  const { pace } = github;
  pace.rest((await store.get<number>(REST_KEY)).value ?? 0);
  if (!pace.takeLook(subject)) return pending("not_yet", { file }, "GitHub is asked again soon.");
  const rested = pace.restUntil;
  try {
    const result = await look(github, claim);
    if (result.status !== "pending") pace.forget(subject);
    if (!result.saw || await reserve(store, result.saw, user)) return result;
    const problem = "the pull request has already been used for another role. Open a new one.";
    return fail("already_used", { file }, problem);
  } catch (error) {
    if (!(error instanceof GitHubUnavailable)) throw error;
    if (error.why === "refused" || error.why === "unreadable") report(error, "Reading GitHub");
    return pending(error.why, { file }, error.message);
  } finally {
    if (pace.restUntil > rested) {
      await store.commit({ writes: [{ key: REST_KEY, value: pace.restUntil }] });
    }
  }
}

async function look(github: GitHub, claim: Claim): Promise<Attestation> {
  const { rule, file, pointer: { number, head }, author } = claim;
  const before = await readPull(github, claim);
  if (!before && await showsRepository(github, claim)) {
    return fail("no_such_pull_request", { file }, `${rule.repo} has no pull request ${number}.`);
  }
  // A repository that is gone or hidden is no fault of the helper's.
  if (!before) throw hidden(claim);
  const unfit = judgePull(claim, before);
  if (unfit) return unfit;
  const files = await readFiles(github, claim, before.changedFiles);
  const reports = await readReports(github, claim);
  const after = await readPull(github, claim);
  if (!after) throw hidden(claim);
  const result = judgePullRequest(claim, { before, files, reports, after });
  if (result.status !== "pass") return result;
  return { ...result, saw: { repoId: after.repoId, number, head, author } };
}

function hidden({ rule }: Claim): GitHubUnavailable {
  return new GitHubUnavailable("refused", `GitHub does not show ${rule.repo} to this hall`);
}

/** A description can be edited to cite another pact, so the first role to pass keeps it for good. */
function reserve(store: Store, saw: NonNullable<Result["saw"]>, user: string): Promise<boolean> {
  return store.transact(async () => {
    const entry = await store.get<string>(["pull", saw.repoId, saw.number]);
    const writes = entry.value ? [] : [{ key: entry.key, value: user }];
    return { checks: [unchanged(entry)], writes, result: (entry.value ?? user) === user };
  });
}
