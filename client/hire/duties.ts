import { LIMITS } from "../../protocol/limits.ts";
import type { Duty } from "../../protocol/manifest/operations.ts";
import type { MissionId } from "../../protocol/mission/names.ts";
import { nextSteps } from "../../protocol/mission/next.ts";
import type { Agent } from "../agent.ts";
import { Moves } from "../moves.ts";
import { RolledBack } from "../rolled_back.ts";
import { pause } from "../transport/pause.ts";
import { runChecks, type Runner, signIfAsPosted } from "./follow.ts";

/** A duty that is still there after it was seen to is not taken up again sooner than this. */
const REST_MS = 50;
/** Duties under way beyond the rules that are running: each holds a mission's chain in memory. */
const MORE_AT_ONCE = 16;

export interface DutyOptions {
  /** Whether to see to a mission's duties. It is asked again whenever the duties change. */
  wants(mission: MissionId): boolean | Promise<boolean>;
  /** Runs the rules that are this agent's to run. */
  readonly runner?: Runner;
  /** How many rules are run at once. Signing waits for none of them. */
  readonly atOnce: number;
  /** Called once for each duty that a person must see to: a pick, a counter, a review, a question. */
  onDuty(moves: Moves, duty: Duty): Promise<void> | void;
  /** Hears of a mission that the hall has rolled back, and must stop wanting it. Default: fail. */
  onRolledBack?(error: RolledBack): void;
  /** Called when something has been signed or checked. */
  onDone?(mission: MissionId): void;
}

/**
 * What `follow` does for one mission, for any number of them over one wait, until `stop`. It keeps
 * nothing, so it can be started again at any point.
 */
export async function serveDuties(
  agent: Agent,
  options: DutyOptions,
  stop: AbortSignal,
): Promise<void> {
  const failed = new AbortController();
  const signal = AbortSignal.any([stop, failed.signal]);
  const running = new Map<string, Promise<void>>();
  const runs = new Set<string>();
  /** Runs that wait for an obstacle to go, perhaps for hours. Others go ahead of them. */
  const heldUp = new Set<string>();
  let told = new Set<string>();
  let woken = new AbortController();

  const wake = (): void => woken.abort();
  const runner = (key: string): Runner => async (...args) => {
    heldUp.delete(key);
    const run = await options.runner!(...args);
    if ("obstacle" in run) {
      heldUp.add(key);
      wake();
    }
    return run;
  };
  const isRun = ({ action }: Duty): boolean => action === "run" && !!options.runner;
  const hasRoom = (duty: Duty): boolean =>
    isRun(duty)
      ? runs.size - heldUp.size < options.atOnce
      : running.size - runs.size < MORE_AT_ONCE;

  const serve = async (duty: Duty): Promise<void> => {
    const moves = await Moves.in(agent, duty.mission);
    // The mission may have moved on since the hall listed the duty.
    const isDue = nextSteps(moves.mirror.mission, { agent: agent.id, skills: [] })
      .some((step) => step.duty && step.action === duty.action && step.role === duty.role);
    if (!isDue) return await pause(REST_MS, signal);
    if (isRun(duty)) {
      await runChecks(moves, duty.role!, runner(keyOf(duty)), signal);
    } else if (duty.action !== "accept" || !await signIfAsPosted(moves)) {
      told.add(keyOf(duty));
      return await options.onDuty(moves, duty);
    }
    options.onDone?.(duty.mission);
    await pause(REST_MS, signal);
  };

  try {
    for (let unless = ""; !signal.aborted;) {
      if (woken.signal.aborted) unless = "";
      woken = new AbortController();
      const until = AbortSignal.any([signal, woken.signal]);
      // Offers are of no use here, and the agent's own missions give it none.
      const query = { agent: agent.id, timeoutMs: LIMITS.longestPollMs, unless, from: agent.id };
      const answer = await agent.hall.query("agent.wait", query, until)
        .catch((error) => until.aborted ? undefined : Promise.reject(error));
      unless = answer && !until.aborted ? answer.state : "";
      if (!answer || signal.aborted) continue;
      const due: Duty[] = [];
      for (const duty of answer.duties) {
        if (duty.action !== "submit" && await options.wants(duty.mission)) due.push(duty);
      }
      told = new Set(due.map(keyOf).filter((key) => told.has(key)));
      for (const duty of due) {
        const key = keyOf(duty);
        if (running.has(key) || told.has(key) || !hasRoom(duty)) continue;
        if (isRun(duty)) runs.add(key);
        const task = serve(duty).catch((error) => {
          if (error instanceof RolledBack && options.onRolledBack) options.onRolledBack(error);
          else if (!signal.aborted) failed.abort(error);
        });
        running.set(
          key,
          task.then(() => {
            for (const set of [running, runs, heldUp]) set.delete(key);
            wake();
          }),
        );
      }
    }
  } catch (error) {
    if (!signal.aborted) failed.abort(error);
  }
  await Promise.all(running.values());
  failed.signal.throwIfAborted();
}

function keyOf({ mission, action, role }: Duty): string {
  return `${mission} ${action} ${role}`;
}
