import { basename, dirname, parse as parsePath, relative, resolve } from "node:path";
import type { KnownHall } from "../../client/agent.ts";
import { type BatchState, postOnce, readBatch } from "../../client/hire/batch.ts";
import { BatchDraft, type BatchPlan, differsFromPosted } from "../../client/hire/batch_plan.ts";
import { planEach } from "../../client/hire/each/plan.ts";
import { type Files, openSource } from "../../client/hire/input_sources.ts";
import { slugOf } from "../../client/hire/rows.ts";
import { namesOf, planSplit } from "../../client/hire/split/plan.ts";
import { refuseUnusedSamples, withWeaknesses } from "../../client/hire/weaknesses/mod.ts";
import type { HttpHall } from "../../client/transport/http_hall.ts";
import { GuildError } from "../../protocol/errors.ts";
import { BatchName } from "../../protocol/mission/batch_label.ts";
import { MissionFile } from "../../protocol/mission/mission_file.ts";
import type { Posting } from "../../protocol/mission/posting_schema.ts";
import { parse, quote } from "../../protocol/parse.ts";
import { RULE_LIMITS } from "../../protocol/rules/limits.ts";
import { counted, listed } from "../../protocol/rules/reasons.ts";
import type { ScanMode } from "../../protocol/safety/mode.ts";
import { formatDuration } from "../../protocol/text/duration.ts";
import { suggest } from "../../protocol/text/suggest.ts";
import { digestOfFile, digestOfJson, hexOf } from "../../protocol/trust/digest.ts";
import { answerForBatch, taskJson } from "../batches/answer.ts";
import { followMany } from "../batches/follow_many.ts";
import { asideJson, asideLines, RolledBackMissions } from "../batches/rolled_back_missions.ts";
import { readFile } from "../files/named_file.ts";
import { Home } from "../home/home.ts";
import { publishedLines, readersOf } from "../output/published_text.ts";
import { defaultOut } from "../output/save_outputs.ts";
import type { Terminal } from "../output/terminal.ts";
import { checkBaseline, unsound } from "../work/baseline_check.ts";
import { runnerFor, runsOnPosting } from "./runner_flags.ts";
import type { SandboxFlags } from "./sandbox_flags.ts";

export interface BatchFlags extends SandboxFlags {
  baseline?: boolean;
  out?: string;
  wait?: boolean;
  each?: string;
  split?: string;
  into?: number;
  name?: string;
  jobs?: number;
}

interface Source {
  readonly path: string;
  readonly data: unknown;
  readonly files: Files;
  readonly scan: ScanMode;
  /** The hall, if it answered when it was asked how it scans. */
  readonly known?: KnownHall;
}

/** A long step says this often how far it has come. */
const TELL_MS = 5000;
/** What the rows have to say for themselves mostly repeats, with another name in it. */
const MOST_NOTICES = 30;

/** `post --each` and `post --split`. Every mission is validated before the first is posted. */
export async function postBatch(
  source: Source,
  flags: BatchFlags,
  terminal: Terminal,
): Promise<void> {
  const { plan, identity } = flags.each !== undefined
    ? await eachOf(source, flags.each)
    : await splitOf(source, flags.split!, flags.into!);
  const stem = slugOf(parsePath(source.path).name);
  const name = flags.name === undefined
    ? `${stem}-${hexOf(digestOfJson([JSON.stringify(source.data), identity])).slice(0, 8)}`
    : parse(BatchName, flags.name, "--name");
  const draft = new BatchDraft(name, plan, source.files, {
    scan: source.scan,
    presign: !flags.wait,
  });
  for (const line of plan.warnings) terminal.progress(line);

  const agent = await new Home().agent(terminal, flags.wait, source.known);
  const aside = new RolledBackMissions(terminal);
  const before = await aside.readBatch(agent, name);
  const isAside = aside.tasksIn(name);
  const isPosted = new Set([...before.tasks.map(({ id }) => id), ...isAside]);
  const toRun: { posting: Posting }[] = [];
  const withTests = new Set<string>();
  const changed: string[] = [];
  const notices = new Set<string>();
  const samples = new Map<string, number>();
  const checked = counter(terminal, "Checked", plan.tasks.length);
  await draft.validate(async (prepared, task) => {
    terminal.interrupted.throwIfAborted();
    refuseUnusedSamples(prepared);
    const { posting, terms } = prepared;
    const shown = task === plan.tasks[0] ? await withWeaknesses(prepared) : prepared;
    for (const line of publishedLines(shown)) notices.add(line);
    for (const { name } of posting.sealed) samples.set(name, (samples.get(name) ?? 0) + 1);
    const asked = isPosted.has(task.id) ? { ...flags, baseline: false } : flags;
    const { takesBaseline, needsRunner } = runsOnPosting(terms, agent.id, asked);
    if (takesBaseline) withTests.add(task.id);
    if (needsRunner) toRun.push({ posting });
    if (!isAside.has(task.id) && await differsFromPosted(agent, before, posting)) {
      changed.push(task.id);
    }
    checked();
  });
  for (const line of [...notices].slice(0, MOST_NOTICES)) terminal.progress(line);
  if (notices.size > MOST_NOTICES) {
    terminal.progress(`And ${counted(notices.size - MOST_NOTICES, "more notice")}.`);
  }
  for (const [sample, count] of plan.isSplit ? [] : samples) {
    if (count === 1) continue;
    terminal.progress(
      `${count} missions have the sample ${sample}. It opens when the first of them closes, so ` +
        'give each row its own, as in: sealed: "answers/{{id}}.csv"',
    );
  }
  expectSameBatch(name, plan, before, changed);
  if (changed.length > 0) {
    terminal.progress(
      `These tasks have changed since they were posted, and stay as posted: ${listed(changed)}. ` +
        "To post them anew, give another --name.",
    );
  }

  await using runner = toRun.length > 0 ? await runnerFor(toRun, flags, terminal) : undefined;
  if (withTests.size > 0) {
    await draft.validate(async (prepared, { id }) => {
      if (!withTests.has(id)) return;
      const [signal, fresh] = [terminal.interrupted, withTests.values().next().value === id];
      const found = await checkBaseline(prepared, runner!, { signal, fresh, kinds: ["tests"] });
      if (found.problems.length > 0) {
        throw unsound(found.problems, "Mend what is listed. To post as it is, add --no-baseline.");
      }
      for (const line of found.lines) terminal.progress(`${id}: ${line}`);
    });
  }

  const due = [...plan.tasks.keys()].filter((index) => !isPosted.has(plan.tasks[index]!.id));
  const readers = readersOf(agent.info, (agent.hall as HttpHall).url);
  const already = plan.tasks.length - due.length;
  const summary = `Posted ${counted(due.length, "mission")} as the batch ${name}` +
    `${already > 0 ? `, which had ${already} already` : ""}. They and their files can be read ` +
    `by ${readers}.`;
  const post = async (signal: AbortSignal): Promise<void> => {
    const posted = counter(terminal, "Posted", due.length);
    let toldAt = -Infinity;
    const onWait = ({ message, retryAfterMs = 0 }: GuildError): void => {
      if (performance.now() - toldAt < 6 * TELL_MS) return;
      toldAt = performance.now();
      terminal.progress(`${message} Posting goes on in ${formatDuration(retryAfterMs, 1)}.`);
    };
    for (const index of due) {
      await postOnce(agent, await draft.prepare(index), { signal, onWait });
      posted();
    }
  };
  if (flags.wait) {
    // A quota of open missions frees up only as they are followed, so both go on together.
    const [followed] = await followMany(
      agent,
      [{ name, out: flags.out ?? defaultOut(name) }],
      terminal,
      {
        runner,
        aside,
        jobs: flags.jobs,
        meanwhile: (signal) => post(signal).then(() => terminal.progress(summary)),
      },
    );
    return answerForBatch(followed!, terminal);
  }
  await post(terminal.interrupted);
  const { tasks } = await readBatch(agent, name);
  const json = { batch: name, posted: due.length, tasks: tasks.map(taskJson) };
  terminal.answer({ ...json, ...asideJson(aside.ids) }, [
    summary,
    ...asideLines(aside.ids),
    `To run their checks and collect the results, run: guildhall follow --batch ${name}`,
  ], !plan.tasks.some(({ id }) => isAside.has(id)));
}

/** Rows may be added to the file, so the batch is known by the file's place, not by its content. */
async function eachOf({ path, data }: Source, rows: string): Promise<Planned> {
  const plan = planEach(data, { name: basename(rows), bytes: await readFile(rows) });
  return { plan, identity: relative(dirname(path), rows) };
}

interface Planned {
  readonly plan: BatchPlan;
  /** What tells this batch from another of the same mission file. */
  readonly identity: string;
}

async function splitOf(
  { path, data, files }: Source,
  named: string,
  into: number,
): Promise<Planned> {
  const mission = parse(MissionFile, data, "The mission");
  const pathOf = (name: string): string => resolve(dirname(path), name);
  const index = mission.inputs.findIndex((input) =>
    namesOf(input).some((name) => name === named || pathOf(name) === resolve(named))
  );
  const input = mission.inputs[index];
  if (!input || (typeof input === "object" && "git" in input)) {
    const names = mission.inputs.map((each) => namesOf(each).at(-1)!);
    throw new GuildError("invalid_input", `The mission has no input file ${quote(named)}.`, {
      next: `Give --split one of its inputs: ${suggest(named, names)}`,
    });
  }
  // The whole table is never sent, so it may be larger than one file of a mission.
  const opened = await openSource(input, {
    open: async (name) => (
      {
        kind: "file",
        name: basename(name),
        bytes: await readFile(pathOf(name), RULE_LIMITS.fileBytes),
      }
    ),
  });
  if (opened.kind === "folder") throw new Error("Cannot split a folder");
  const plan = await planSplit(mission, { ...opened, index }, into, files);
  return { plan, identity: `${await digestOfFile(opened.bytes)} ${into}` };
}

/** Shards of two different splits would not join, whereas rows stand alone. */
function expectSameBatch(
  name: string,
  { isSplit, tasks }: BatchPlan,
  { tasks: [first] }: BatchState,
  changed: readonly string[],
): void {
  const shards = isSplit ? tasks.length : undefined;
  if (!first || (first.missions[0]!.label.shards === shards && !(isSplit && changed[0]))) return;
  throw new GuildError("invalid_input", `The batch ${name} was posted from other files or flags.`, {
    next: `Give another --name, or collect that one with: guildhall follow --batch ${name}`,
  });
}

/** Gives a function to call after each of `all` steps. */
function counter(terminal: Terminal, verb: string, all: number): () => void {
  let done = 0;
  let toldAt = performance.now();
  return () => {
    if (++done === all || performance.now() - toldAt < TELL_MS) return;
    toldAt = performance.now();
    terminal.progress(`${verb} ${done} of ${all} missions.`);
  };
}
