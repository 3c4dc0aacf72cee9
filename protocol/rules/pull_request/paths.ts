import { PathPolicy } from "../patch/glob.ts";
import { PULL_REQUEST_LIMITS, type PullRequestRule } from "./rule.ts";
import { counted, fail, Findings, listed, quoted, reason } from "../reasons.ts";
import type { RuleResult } from "../rule.ts";

/** What tells the common CI services what to run. Whoever changes one can make any check green. */
export const CI_FILES = [
  "/.github",
  "action.{yml,yaml}",
  "/.{buildkite,circleci,semaphore,tekton,woodpecker,azure-pipelines}",
  "/.{appveyor,cirrus,drone,gitlab-ci,travis,woodpecker}.*",
  "{appveyor,azure-pipelines,bitrise,buildkite,buildspec,cloudbuild,codemagic}*.{yml,yaml}",
  "Jenkinsfile*",
] as const;

export interface ChangedFile {
  readonly path: string;
  /** Where it was before a rename. */
  readonly from?: string;
}

/** Holds the files of a pull request, which says that it changes `count`, to `rule`. */
export function judgePaths(
  rule: PullRequestRule,
  file: string,
  files: readonly ChangedFile[],
  count: number,
): RuleResult {
  if (count === 0) return fail("no_changes", { file }, "the pull request changes no file.");
  if (new Set(files.map(({ path }) => path)).size < count) {
    return fail(
      "files_truncated",
      { file },
      `the pull request changes ${counted(count, "file")}, and GitHub does not list them all ` +
        `(it stops at ${PULL_REQUEST_LIMITS.files}), so they cannot be checked. Make it smaller.`,
    );
  }
  const findings = new Findings(["ci_changed", "path_denied", "path_not_allowed"]);
  const policies = [rule, { deny: CI_FILES }, { allow: rule.allowCi ?? [] }]
    .map((globs) => new PathPolicy(globs));
  for (const path of new Set(files.flatMap(({ path, from }) => [path, from ?? path]))) {
    const rulings = policies.map((policy) => policy.rule(path));
    if (rulings.some(({ kind }) => kind === "undecided")) {
      return fail("too_large", { file }, "it has too many long paths to hold to the globs.");
    }
    const [own, ci, excused] = rulings;
    const forbid = (code: Parameters<typeof findings.add>[0], why: string): void =>
      findings.add(
        code,
        () =>
          reason({ file, found: path }, `${quoted(path)} must not change: ${why}. Put it back.`),
      );
    if (own!.kind === "denied") forbid("path_denied", `${quoted(own!.glob)} denies it`);
    else if (excused!.kind === "allowed" && ci!.kind === "denied") continue;
    else if (ci!.kind === "denied") forbid("ci_changed", "it is one of CI's own files");
    else if (own!.kind === "not_allowed") {
      forbid("path_not_allowed", `only ${listed(rule.allow!)} may`);
    }
  }
  return findings.result();
}
