import * as z from "zod";
import type { Terms } from "../../mission/terms.ts";
import { GLOB_LIMITS, globFault } from "../patch/glob.ts";
import { quoted } from "../reasons.ts";
import type { RuleFault } from "../rule.ts";

export const PULL_REQUEST_LIMITS = {
  /** The output that names the pull request. */
  pointerBytes: 4096,
  /** Checks that one rule requires. */
  checks: 50,
  /** Globs in each list. */
  globs: 64,
  /** The most changed files that GitHub lists. */
  files: 3000,
  /** Check runs, statuses or workflow runs of one commit. */
  reports: 1000,
} as const;

// It becomes part of an address, so "." and ".." are no names.
export const Repo = z.string().regex(
  /^[A-Za-z0-9][\w-]{0,38}\/(?!\.\.?$)[\w.-]{1,100}$/,
  'must be a GitHub repository, written as "owner/name"',
);

const CheckName = z.string().min(1).max(255);
const PinnedCheck = z.strictObject({
  name: CheckName,
  app: z.int().min(1).optional().describe("The id of the GitHub app that must have run it."),
  workflow: z.string().max(255)
    .regex(
      /^\.github\/workflows\/[^/]+\.ya?ml$/,
      'must be a path such as ".github/workflows/ci.yml"',
    )
    .optional().describe("The Actions workflow that must have run it."),
});
export type RequiredCheck = z.infer<typeof PinnedCheck>;

const globs = z.array(z.string().min(1).max(GLOB_LIMITS.length)).max(PULL_REQUEST_LIMITS.globs);

/** Attested: the hall reads GitHub, and signs what it saw. */
export const pullRequestSchema = z.strictObject({
  rule: z.literal("pull-request"),
  repo: Repo.describe('The repository that the pull request goes to, as "owner/name".'),
  repoId: z.int().min(1).optional()
    .describe("Its numeric id, which holds if the name passes to another repository."),
  base: z.string().max(255).regex(/^[^\s~^:?*[\\]+$/, 'must be one branch\'s name, such as "main"')
    .describe("The branch that it asks to change."),
  mode: z.enum(["fork", "branch"]).optional()
    .describe("Whether it comes from a fork, or from a branch of `repo`. Default: fork."),
  checks: z.array(z.union([CheckName, PinnedCheck])).max(PULL_REQUEST_LIMITS.checks).optional()
    .describe("The check runs or statuses that must succeed on its head commit."),
  allow: globs.min(1).optional().describe("Globs of the only paths that may change."),
  deny: globs.optional().describe("Globs of paths that must not change. They outrank the rest."),
  allowCi: globs.optional().describe("Globs of CI's own files that may change. Default: none."),
  merged: z.boolean().optional().describe("Whether it must also be merged. Default: false."),
}).describe("The output names a pull request by the helper's owner, whose checks succeed.");
export type PullRequestRule = z.infer<typeof pullRequestSchema>;

export function requiredChecks({ checks = [] }: PullRequestRule): RequiredCheck[] {
  return checks.map((check) => typeof check === "string" ? { name: check } : check);
}

/** Why `rule` could never run or pass, in a mission that admits `helpers`. */
export function* pullRequestFaults(
  rule: PullRequestRule,
  helpers: Terms["helpers"],
): Iterable<RuleFault> {
  if (helpers === "anyone") {
    yield {
      path: [],
      message: "the pull request's author must be the helper's owner, so a guest could never " +
        'pass; write "helpers: owned" at the top of the mission',
    };
  }
  if (rule.repo.endsWith(".git")) {
    yield { path: ["repo"], message: `is a name, not an address; leave out ".git"` };
  }
  if (rule.base.startsWith("refs/heads/")) {
    yield { path: ["base"], message: `is a branch's plain name; leave out "refs/heads/"` };
  }
  if (!rule.checks?.length && !rule.merged) {
    yield {
      path: ["checks"],
      message: 'names no check, so any change would pass; name one, or write "merged: true"',
    };
  }
  for (const field of ["allow", "deny", "allowCi"] as const) {
    for (const [index, glob] of (rule[field] ?? []).entries()) {
      const problem = globFault(glob);
      if (!problem) continue;
      yield { path: [field, index], message: `${quoted(glob)} cannot be used: ${problem}` };
    }
  }
}

/** What a helper must do to pass `rule` with the file `output`, as a Markdown list. */
export function pullRequestInstructions(
  rule: PullRequestRule,
  output: string,
  pactDigest: string,
): string {
  const { repo, base, mode, allow, deny, allowCi, merged } = rule;
  const all = (values: readonly string[]): string =>
    values.map((value) => JSON.stringify(value)).join(", ");
  const checks = requiredChecks(rule).map(({ name }) => name);
  const pointer = `{ "repo": "${repo}", "number": NUMBER, "head": "COMMIT" }`;
  const steps = [
    `Open a new pull request, not a draft, into the branch ${all([base])} of ${repo} on GitHub, ` +
    `from ${mode === "branch" ? "a branch of that repository" : "a fork"}. Its author must be ` +
    "the GitHub account of this agent's owner. It can serve this role only.",
    `Put this line in its description: Guildhall pact ${pactDigest}`,
    allow && `Change only paths that match ${all([...allow, ...allowCi ?? []])}.`,
    deny?.length && `Change no path that matches ${all(deny)}.`,
    `Change none of CI's own files, such as those under .github/${
      allowCi?.length ? `, except ${all(allowCi)}` : ""
    }.`,
    checks.length > 0 && `These checks must succeed on its last commit: ${all(checks)}. ` +
      "Wait for them if you can: one that fails after you submit costs an attempt.",
    `Write ${output} as ${pointer}, with the pull request's number and the whole hash of its ` +
    "last commit. Push nothing after that: a head that has moved fails.",
    merged && "The work is accepted only once a maintainer has merged it.",
  ];
  return steps.filter(Boolean).map((step) => `- ${step}`).join("\n");
}
