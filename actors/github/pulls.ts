import * as z from "zod";
import { GitCommit } from "../../protocol/mission/names.ts";
import { PULL_REQUEST_LIMITS, requiredChecks } from "../../protocol/rules/pull_request/rule.ts";
import type { ChangedFile } from "../../protocol/rules/pull_request/paths.ts";
import type { Claim, Pull, Report } from "../../protocol/rules/pull_request/verdict.ts";
import type { GitHub } from "./api.ts";

const Identified = z.object({ id: z.int().min(1) });
const Instant = z.iso.datetime({ offset: true }).transform(Date.parse);
const Name = z.string().max(4096);
const total_count = z.int().min(0);

const PullReply = z.object({
  state: z.enum(["open", "closed"]),
  draft: z.boolean().optional(),
  merged: z.boolean(),
  user: Identified.nullable(),
  body: z.string().nullable(),
  created_at: Instant,
  updated_at: Instant,
  changed_files: z.int().min(0),
  base: z.object({ ref: Name, repo: Identified }),
  head: z.object({ sha: GitCommit, repo: Identified.nullable() }),
}).transform(({ base, head, ...pull }): Pull => ({
  repoId: base.repo.id,
  base: base.ref,
  head: head.sha,
  headRepoId: head.repo?.id,
  author: pull.user?.id,
  body: pull.body ?? "",
  state: pull.merged ? "merged" : pull.state === "open" && pull.draft ? "draft" : pull.state,
  createdAt: pull.created_at,
  updatedAt: pull.updated_at,
  changedFiles: pull.changed_files,
}));

const FilesPage = z.array(
  z.object({ filename: Name, status: Name, previous_filename: Name.optional() }),
);

const RunsPage = z.object({
  total_count,
  check_runs: z.array(Identified.extend({
    name: Name,
    status: Name,
    conclusion: Name.nullable(),
    app: Identified.nullable(),
    check_suite: Identified.nullable(),
  })),
}).transform(({ total_count, check_runs }) => ({ total_count, items: check_runs }));

const StatusesPage = z.object({
  total_count,
  statuses: z.array(Identified.extend({ context: Name, state: Name })),
}).transform(({ total_count, statuses }) => ({ total_count, items: statuses }));

const WorkflowsPage = z.object({
  total_count,
  workflow_runs: z.array(Identified.extend({
    path: Name,
    event: Name,
    status: Name.nullable(),
    check_suite_id: z.int().optional(),
  })),
}).transform(({ total_count, workflow_runs }) => ({ total_count, items: workflow_runs }));

// Every address starts from the pact's repository. What a fork says of its own commits is not read.

export function readPull(github: GitHub, { rule, pointer }: Claim): Promise<Pull | undefined> {
  return github.get(`/repos/${rule.repo}/pulls/${pointer.number}`, PullReply);
}

export async function showsRepository(github: GitHub, { rule }: Claim): Promise<boolean> {
  return await github.get(`/repos/${rule.repo}`, Identified) !== undefined;
}

/** As many of the `count` changed files as GitHub lists, or none if it could never list all. */
export async function readFiles(
  github: GitHub,
  { rule, pointer }: Claim,
  count: number,
): Promise<ChangedFile[]> {
  if (count > PULL_REQUEST_LIMITS.files) return [];
  const path = `/repos/${rule.repo}/pulls/${pointer.number}/files`;
  const pages = await github.pages(path, FilesPage, PULL_REQUEST_LIMITS.files);
  return pages.flat().map(({ filename, status, previous_filename }) => ({
    path: filename,
    from: status === "copied" ? undefined : previous_filename,
  }));
}

/** The check runs and statuses of the submitted head, or `undefined` if some may be missing. */
export async function readReports(
  github: GitHub,
  { rule, pointer: { head } }: Claim,
): Promise<Report[] | undefined> {
  const checks = requiredChecks(rule);
  if (checks.length === 0) return [];
  const repo = `/repos/${rule.repo}`;
  const runs = await whole(github, `${repo}/commits/${head}/check-runs?filter=latest`, RunsPage);
  const statuses = await whole(github, `${repo}/commits/${head}/status`, StatusesPage);
  const needsWorkflows = checks.some(({ name, workflow }) =>
    workflow ||
    runs?.some((run) => run.name === name && run.conclusion && run.conclusion !== "success")
  );
  const workflows = needsWorkflows
    ? await whole(github, `${repo}/actions/runs?head_sha=${head}`, WorkflowsPage)
    : [];
  if (!runs || !statuses || !workflows) return undefined;
  const plain = workflows.map((run) => ({ ...run, path: plainPath(run.path, rule.repo) }));
  return [
    ...newestRuns(runs, plain),
    ...statuses.map(({ context, state }) => ({
      name: context,
      outcome: state === "pending" ? undefined : state,
    })),
  ];
}

/**
 * GitHub's "latest" is for each check suite, and every run of a workflow has a suite of its own. So
 * a check counts only in the newest run of its workflow and event that has it. While a newer run
 * that lacks it is under way, as a job appears only when it starts, it has no outcome yet.
 */
function newestRuns(
  runs: z.output<typeof RunsPage>["items"],
  workflows: z.output<typeof WorkflowsPage>["items"],
): Report[] {
  const bySuite = new Map(workflows.map((run) => [run.check_suite_id, run]));
  const named = new Set(runs.map(({ check_suite, name }) => `${check_suite?.id} ${name}`));
  return runs.flatMap(({ name, status, conclusion, app, check_suite }) => {
    const own = check_suite ? bySuite.get(check_suite.id) : undefined;
    const newer = workflows.filter(({ id, path, event }) =>
      own && id > own.id && path === own.path && event === own.event
    );
    if (newer.some(({ check_suite_id }) => named.has(`${check_suite_id} ${name}`))) return [];
    const hasEnded = [{ status }, ...newer].every((run) => run.status === "completed");
    const outcome = hasEnded ? conclusion ?? undefined : undefined;
    return [{ name, app: app?.id, workflow: own?.path, outcome }];
  });
}

/** A workflow's path may start with its repository, and end in the ref that it was read from. */
function plainPath(path: string, repo: string): string {
  const start = path.toLowerCase().startsWith(`${repo.toLowerCase()}/`) ? repo.length + 1 : 0;
  return path.slice(start).replace(/(\.ya?ml)@.*/, "$1");
}

/** A list that shifts between pages repeats one item and hides another, so ids are counted. */
async function whole<Item extends { id: number }>(
  github: GitHub,
  path: string,
  schema: z.ZodType<{ total_count: number; items: Item[] }>,
): Promise<Item[] | undefined> {
  const pages = await github.pages(path, schema, PULL_REQUEST_LIMITS.reports);
  const items = pages.flatMap((page) => page.items);
  const { size } = new Set(items.map(({ id }) => id));
  return pages.every((page) => page.total_count === size) ? items : undefined;
}
