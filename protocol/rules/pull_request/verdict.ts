import { type Digest, hexOf } from "../../trust/digest.ts";
import { type PullRequestRule, type RequiredCheck, requiredChecks } from "./rule.ts";
import { type ChangedFile, judgePaths } from "./paths.ts";
import type { Pointer } from "./pointer.ts";
import { fail, Findings, pending, quoted, reason } from "../reasons.ts";
import { PASS, type RuleResult } from "../rule.ts";

/** What a submission claims, and what the hall knows of it without asking GitHub. */
export interface Claim {
  readonly rule: PullRequestRule;
  /** The output's name. */
  readonly file: string;
  readonly pointer: Pointer;
  readonly pact: { readonly digest: Digest; readonly boundAt: number };
  /** The GitHub id of the helper's owner. */
  readonly author: number;
}

/** A pull request at one moment. */
export interface Pull {
  readonly repoId: number;
  readonly base: string;
  readonly head: string;
  /** Absent once a fork is deleted. */
  readonly headRepoId?: number;
  readonly author?: number;
  readonly body: string;
  readonly state: "open" | "draft" | "merged" | "closed";
  readonly createdAt: number;
  readonly updatedAt: number;
  readonly changedFiles: number;
}

/** A check run, or a status, which has no app and no workflow. */
export interface Report extends RequiredCheck {
  /** GitHub's word for how it ended. Absent while it runs. */
  readonly outcome?: string;
}

/** What the base repository showed, in this order. */
interface Observation {
  readonly before: Pull;
  readonly files: readonly ChangedFile[];
  /** For the submitted head. Absent if they could not all be read. */
  readonly reports?: readonly Report[];
  readonly after: Pull;
}

/** The verdict on `claim`. What can never pass fails at once, even while checks are running. */
export function judgePullRequest(claim: Claim, observed: Observation): RuleResult {
  const { rule, file } = claim;
  const { before, files, reports, after } = observed;
  const unfit = judgePull(claim, before) ?? judgePull(claim, after);
  if (unfit) return unfit;
  // The files are listed for whatever the head is then, and it may have moved and moved back.
  if (before.updatedAt !== after.updatedAt || before.changedFiles !== after.changedFiles) {
    return pending("still_changing", { file }, "the pull request changed while it was read.");
  }
  const paths = judgePaths(rule, file, files, after.changedFiles);
  if (paths.status !== "pass") return paths;
  if (!reports) return pending("checks_unread", { file }, "its checks could not all be read.");
  const checks = judgeChecks(claim, reports);
  if (checks.status !== "pass" || !rule.merged || after.state === "merged") return checks;
  return pending("awaits_merge", { file }, "the pull request is not merged yet.");
}

/** The failure that shows in the pull request itself, if there is one. */
export function judgePull(claim: Claim, pull: Pull): RuleResult | undefined {
  const { rule, file, pointer, pact } = claim;
  // Alone, so that the reasons tell nothing of a pull request that is not the helper's.
  if (pull.author !== claim.author) {
    const problem = "the pull request was not opened by the GitHub account of this agent's " +
      "owner. Open one from that account.";
    return fail("wrong_author", { file }, problem);
  }
  const mode = rule.mode ?? "fork";
  const faults = {
    wrong_repository: rule.repoId !== undefined && pull.repoId !== rule.repoId &&
      `${rule.repo} has the id ${pull.repoId}, and the pact pins ${rule.repoId}. ` +
        "Tell the requester.",
    // GitHub gives whole seconds.
    older_than_pact: pull.createdAt < pact.boundAt - pact.boundAt % 1000 &&
      "the pull request was opened before the pact was signed. Open a new one.",
    pact_not_cited: !pull.body.includes(hexOf(pact.digest)) &&
      `the pull request does not cite the pact. Add to its description: Guildhall pact ${pact.digest}`,
    wrong_base: pull.base !== rule.base &&
      `the pull request must go to the branch ${quoted(rule.base)}, not ${quoted(pull.base)}.`,
    wrong_mode: (pull.headRepoId === pull.repoId) !== (mode === "branch") &&
      `the pull request must come from a ${mode === "fork" ? mode : `branch of ${rule.repo}`}.`,
    head_moved: pull.head !== pointer.head &&
      `the pull request's head is ${pull.head}, not ${pointer.head}. Submit its last commit.`,
    closed: pull.state === "closed" && "the pull request was closed without being merged.",
    draft: pull.state === "draft" && "the pull request is a draft. Mark it ready for review.",
  };
  const findings = new Findings(Object.keys(faults));
  for (const [code, problem] of Object.entries(faults)) {
    if (problem) findings.add(code, () => reason({ file }, problem));
  }
  const result = findings.result();
  return result.status === "pass" ? undefined : result;
}

/** Every report that fits a check must succeed, so that a green namesake cannot hide a red one. */
function judgeChecks({ rule, file }: Claim, reports: readonly Report[]): RuleResult {
  const findings = new Findings(["check_failed"]);
  let awaited: string | undefined;
  for (const { name, app, workflow } of requiredChecks(rule)) {
    const outcomes = reports.filter((report) =>
      report.name === name && (app === undefined || report.app === app) &&
      (workflow === undefined || report.workflow === workflow)
    ).map(({ outcome }) => outcome);
    const found = outcomes.find((outcome) => outcome !== undefined && outcome !== "success");
    if (found !== undefined) {
      const problem = `the check ${quoted(name)} ended as ${quoted(found)}, and only "success" ` +
        "counts. Mend it, or have it run again, and submit again.";
      findings.add("check_failed", () => reason({ file, expected: "success", found }, problem));
    } else if (outcomes.length === 0 || outcomes.includes(undefined)) awaited ??= name;
  }
  const failed = findings.result();
  if (failed.status !== "pass") return failed;
  if (awaited === undefined) return PASS;
  return pending("checks_running", { file }, `the check ${quoted(awaited)} has not ended.`);
}
