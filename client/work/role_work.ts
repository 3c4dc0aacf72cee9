import { type GuildError, isRefusal } from "../../protocol/errors.ts";
import type { judge } from "../../protocol/mission/judge.ts";
import type { PublicKinds } from "../../protocol/mission/names.ts";
import { inheritedPublic } from "../../protocol/mission/terms.ts";
import type { Usage } from "../../protocol/mission/usage.ts";
import type { Reason } from "../../protocol/rules/rule.ts";
import type { Outgoing } from "../../protocol/safety/boundary.ts";
import { formatDuration } from "../../protocol/text/duration.ts";
import type { Budget } from "./budget.ts";
import { dryRun } from "./dry_run.ts";
import { type Job, jobOf } from "./job.ts";
import type { Moves } from "../moves.ts";
import { pause } from "../transport/pause.ts";
import { type Omission, omissionAdvice, submitTelling } from "./omissions.ts";
import { UnreportedUsage } from "./unreported_usage.ts";
import { whileHeld } from "./while_held.ts";
import { withhold } from "./withhold.ts";
import type { ScanMode } from "../../protocol/safety/mode.ts";

/** How often a role is tried, without a submission, before it is released. */
const TRIES = 3;
const QUESTIONS = 5;
/** How often work that passes is run again because its patch lacks part of the change. */
const REMINDERS = 2;
const FIRST_BACKOFF_MS = 1000;
/** Waits for a provider that is busy. With less than `least` to spare, the role is released. */
export const BUSY_WAIT_MS = { least: 2000, most: 300_000 };

const IF_LEFT = "Your other changes are in place and pass. If you leave these as they are, the " +
  "work is submitted without them, and the requester is told.";

/** What one try at a role gave. */
export interface Performance {
  readonly outputs?: ReadonlyMap<string, Uint8Array>;
  /** Changes that the outputs do not carry. The worker hears of them, and then the requester. */
  readonly omitted?: readonly Omission[];
  /** Why there is nothing to submit. It may be shown to the requester. */
  readonly failure?: string;
  /** Set with `failure` where another try could not end differently. */
  readonly final?: boolean;
  /** The model's provider has no room for now, which is no fault of the role and uses up no try. */
  readonly busy?: boolean;
  /** Set with `failure` where no role could end differently. The helper stops with this error. */
  readonly halt?: GuildError;
  readonly question?: string;
  /** What this one try used, whether or not it gave anything. */
  readonly usage?: Usage;
}

/** How a helper does its roles. */
export interface RoleWorker {
  /** `signal` aborts when the hall says that the deadline has passed, or the role is lost. */
  perform(job: Job, signal: AbortSignal): Promise<Performance>;
  /** How to run the rules before submitting. Default: here, on this thread. */
  readonly judge?: typeof judge;
  /** Runs what it can of a runner's rules on outputs that pass the others, and gives their faults. */
  preview?(job: Job, outputs: readonly Outgoing[], signal: AbortSignal): Promise<Reason[]>;
  /** Once it is spent, no try starts, and a role that would need one is released. */
  readonly budget?: Budget;
  /** Personal data in its outputs to declare public, besides the kinds that the inputs declare. */
  readonly public?: PublicKinds;
  report?(line: string): void;
}

/** Works on a role until it is submitted, released or lost, or until `stop`. */
export async function workRole(
  moves: Moves,
  name: string,
  worker: RoleWorker,
  stop: AbortSignal,
  usage: UnreportedUsage = new UnreportedUsage(),
): Promise<void> {
  const over = new AbortController();
  const signal = AbortSignal.any([stop, over.signal]);
  const guard = whileHeld(moves, name, signal).then(
    (why) => {
      if (!signal.aborted) worker.report?.(`${name}: stopping, as ${why}.`);
    },
  ).finally(() => over.abort());
  // Its failure is raised below, once the work has stopped.
  guard.catch(() => {});
  try {
    await tryRole(moves, name, worker, usage, signal, () => over.abort());
  } finally {
    over.abort();
    await guard;
  }
}

async function tryRole(
  moves: Moves,
  name: string,
  worker: RoleWorker,
  usage: UnreportedUsage,
  signal: AbortSignal,
  finishing: () => void,
): Promise<void> {
  const report = (line: string): void => worker.report?.(`${name}: ${line}`);
  const release = async (why: string): Promise<void> => {
    finishing();
    await usage.reportWith(moves, name, (used) => moves.release(name, why, used));
  };
  let feedback: readonly Reason[] | undefined;
  const told = new Set<string>();
  for (let tries = 0, questions = 0, reminders = 0, waits = 0; !signal.aborted;) {
    if (worker.budget?.isSpent) {
      report("released, as the budget is spent.");
      return await release("My budget is spent.");
    }
    const fresh = await jobOf(moves.mirror, name);
    const job = { ...fresh, feedback: feedback ?? fresh.feedback };
    report(`working (attempt ${job.attempt} of ${job.posting.attempts}).`);
    const started = moves.agent.now();
    const performance = await worker.perform(job, signal);
    usage.add(performance.usage, moves, report);
    worker.budget?.count(performance.usage, signal.aborted || performance.busy);
    const mayTryAgain = !worker.budget?.isSpent;
    const { outputs = new Map(), omitted = [], failure, final, halt, question } = performance;
    if (signal.aborted) return;

    if (performance.busy) {
      if (!mayTryAgain) continue;
      if (await awaitProvider(moves, name, started, waits++, report, signal)) continue;
      return await release("My model's provider stayed busy, and the time is nearly up.");
    }
    waits = 0;

    const files = outgoing(job, outputs, worker);
    const lacking = job.role.outputs.filter((output) => !outputs.has(output.name));
    const faults = failure !== undefined
      ? [{ message: failure }]
      : lacking.length > 0
      ? lacking.map((output) => ({ message: `${output.name} was not written.` }))
      : await faultsOf(job, files, worker, moves.agent.scan);
    if (faults.length === 0) faults.push(...await worker.preview?.(job, files, signal) ?? []);
    if (signal.aborted) return;

    if (question && (mayTryAgain || faults.length === 0) && questions++ < QUESTIONS) {
      await moves.say(withhold(question, moves.agent.scan), "question", name);
      report(`its question is posted${faults.length > 0 ? "; waiting for an answer" : ""}.`);
      if (faults.length > 0) {
        await awaitAnswer(moves, job, signal);
        continue;
      }
    }

    const advice = omissionAdvice(omitted).map((message) => ({ message }));
    const isNews = omitted.some(({ path }) => !told.has(path));
    for (const { path } of omitted) told.add(path);
    feedback = [...faults, ...advice];
    if (faults.length === 0) {
      const now = moves.agent.now();
      const hasTime = now + 2 * (now - started) < (job.deadline ?? Infinity);
      if (isNews && hasTime && mayTryAgain && reminders++ < REMINDERS) {
        feedback = [...advice, { message: IF_LEFT }];
        report("not submitted, so no attempt is spent: its patch lacks part of the change.");
        continue;
      }
      finishing();
      feedback = await usage.reportWith(
        moves,
        name,
        (used) => submitTelling(moves, name, files, omitted, used),
      ).then(() => [], reasonsOfRefusal);
      if (feedback.length === 0) return report("submitted.");
    }

    const reasons = feedback.map(({ message }) => message).join("\n");
    report(`not submitted, so no attempt is spent:\n${reasons.replace(/^/gm, "  ")}`);
    // Files that the hall refused would be refused again, after the cost of another run.
    if (final || halt || faults.length === 0 || ++tries === TRIES) {
      return await release(withhold(`I could not do this role.\n${reasons}`, moves.agent.scan));
    }
    if (failure === undefined || !mayTryAgain) continue;
    const backoffMs = FIRST_BACKOFF_MS * 4 ** (tries - 1);
    report(`trying again in ${formatDuration(backoffMs)}.`);
    await pause(backoffMs, signal);
  }
}

/** Waits longer each time. False, at once, if another run would risk a default. */
async function awaitProvider(
  { agent, mirror }: Moves,
  name: string,
  started: number,
  waits: number,
  report: (line: string) => void,
  signal: AbortSignal,
): Promise<boolean> {
  const { least, most } = BUSY_WAIT_MS;
  const { deadline = Infinity } = await jobOf(mirror, name);
  const now = agent.now();
  const spareMs = (deadline - now - 2 * (now - started)) / 2;
  if (spareMs < least) return false;
  const waitMs = Math.floor(Math.min(least * 2 ** waits, most, spareMs) / 1000) * 1000;
  report(`the provider is busy, so no try is used up. Trying again in ${formatDuration(waitMs)}.`);
  await pause(waitMs, signal);
  return true;
}

/** Waits for the requester to speak, but keeps half of the time that is left for the work. */
async function awaitAnswer({ agent, mirror }: Moves, job: Job, signal: AbortSignal): Promise<void> {
  await mirror.sync();
  const done = new AbortController();
  const within = AbortSignal.any([signal, done.signal]);
  const answered = mirror.until(({ questioned }) => !questioned, within);
  await Promise.race([answered, pause((job.deadline! - agent.now()) / 2, within)]).finally(() =>
    done.abort()
  );
  await answered;
}

function outgoing(
  { posting }: Job,
  outputs: ReadonlyMap<string, Uint8Array>,
  worker: RoleWorker,
): Outgoing[] {
  const declared = inheritedPublic(posting, worker.public);
  return [...outputs].map(([name, bytes]) => ({ name, bytes, public: declared }));
}

async function faultsOf(
  job: Job,
  files: readonly Outgoing[],
  worker: RoleWorker,
  scan: ScanMode,
): Promise<Reason[]> {
  try {
    return (await dryRun({ ...job, scan }, files, worker.judge)).flatMap(({ status, reasons }) =>
      status === "fail" ? reasons : []
    );
  } catch (error) {
    return reasonsOfRefusal(error);
  }
}

/** Why some files cannot be sent. Any other error is thrown on. */
function reasonsOfRefusal(error: unknown): Reason[] {
  if (!isRefusal(error, "unsafe_content", "too_large", "limit_reached")) throw error;
  return error.problems?.map(({ where, message }) => ({ message: `${where}: ${message}` })) ??
    [{ message: error.message }];
}
