import { isRefusal } from "../../protocol/errors.ts";
import type { Event } from "../../protocol/mission/chain.ts";
import { dueChecks, type DueRule } from "../../protocol/mission/checks.ts";
import type { Result } from "../../protocol/mission/facts.ts";
import { nextSteps, type Step } from "../../protocol/mission/next.ts";
import { keepsTerms } from "../../protocol/mission/pact.ts";
import { draftOf, type Mission } from "../../protocol/mission/state.ts";
import { isRun } from "../../protocol/rules/kinds.ts";
import type { Reason } from "../../protocol/rules/rule.ts";
import { type Job, jobOf } from "../work/job.ts";
import type { Moves } from "../moves.ts";
import { backoffMs, pause } from "../transport/pause.ts";
import { withhold } from "../work/withhold.ts";

/** What a runner saw, or else why it could not run, which spends no attempt. */
export type Run =
  | { readonly result: Result; readonly reasons: readonly Reason[]; readonly remark?: string }
  | { readonly obstacle: string };

export type Runner = (job: Job, check: DueRule, signal: AbortSignal) => Promise<Run>;

export interface FollowOptions {
  /** Called with every event of the mission, from the first, once it is verified. */
  onEvent?(event: Event): Promise<void> | void;
  /** Called once for each duty that a person must see to: a pick, a counter, a review, a question. */
  onDuty?(step: Step): Promise<void> | void;
  /** Runs the `command` and `tests` rules that are this agent's to run. */
  readonly runner?: Runner;
}

/**
 * The requester's side of a mission, until it closes or `stop`. It signs a pact that keeps the
 * posted terms, or any pact of a drill, and acts as runner.
 * It keeps nothing, so it can be started again at any point.
 */
export async function follow(
  moves: Moves,
  options: FollowOptions,
  stop: AbortSignal,
): Promise<Mission> {
  const { agent, mirror } = moves;
  const ended = new AbortController();
  const signal = AbortSignal.any([stop, ended.signal]);
  const begun = new Set<string>();
  const runs: Promise<void>[] = [];
  let failure: unknown;

  const act = async (step: Step): Promise<void> => {
    if (step.action === "accept" && await signIfAsPosted(moves)) return;
    if (step.action === "run" && options.runner) {
      runs.push(
        runChecks(moves, step.role!, options.runner, signal).catch((error) => {
          failure ??= signal.aborted ? undefined : error;
          ended.abort();
        }),
      );
    } else await options.onDuty?.(step);
  };

  try {
    for await (const event of mirror.watch(0, signal)) {
      await options.onEvent?.(event);
      if (event.seq < mirror.chain.head!.seq) continue;
      const { mission } = mirror;
      for (const step of nextSteps(mission, { agent: agent.id, skills: [] })) {
        const key = occasion(mission, step);
        if (!step.duty || begun.has(key)) continue;
        begun.add(key);
        await act(step);
      }
    }
  } catch (error) {
    // Stopping also cuts short whatever call was on its way.
    if (!stop.aborted) throw error;
  } finally {
    ended.abort();
    await Promise.all(runs);
  }
  if (failure) throw failure;
  return mirror.mission;
}

/** Signs a draft of this agent's own mission that keeps the posted terms, and says whether it was one. */
export async function signIfAsPosted(moves: Moves): Promise<boolean> {
  const { agent, mirror: { mission } } = moves;
  const draft = draftOf(mission);
  if (!draft || mission.requester.agent !== agent.id) return false;
  if (!keepsTerms(draft.pact) && !draft.pact.terms.drill) return false;
  await unlessOvertaken(moves.accept(draft.digest));
  return true;
}

/** What tells one occasion for a step from the next. */
function occasion({ roles, used, requester }: Mission, { action, role }: Step): string {
  const submission = roles.find(({ terms }) => terms.name === role)?.submission?.id;
  return `${action} ${
    action === "say" ? used.messages[requester.agent] : submission ?? used.rounds
  }`;
}

/** Runs each `command` and `tests` rule of a role that waits for this agent, and signs what it saw. */
export async function runChecks(
  moves: Moves,
  name: string,
  runner: Runner,
  stop: AbortSignal,
): Promise<void> {
  const { agent, mirror } = moves;
  const submission = mirror.mission.roles.find(({ terms }) => terms.name === name)!.submission!.id;
  const nextCheck = (mission: Mission): DueRule | undefined => {
    const role = mission.roles.find((role) => role.submission?.id === submission);
    return role &&
      dueChecks(mission, role).find(({ by, rule }) => by === agent.id && isRun(rule));
  };
  let obstacles = 0;
  for (
    let check = nextCheck(mirror.mission);
    check && !stop.aborted;
    check = nextCheck(await mirror.sync())
  ) {
    const run = await runner(await jobOf(mirror, name), check, stop);
    if (stop.aborted) return;
    if ("result" in run) {
      if (run.remark) {
        await unlessOvertaken(moves.say(withhold(run.remark, agent.scan), "progress", name));
      }
      const reasons = run.reasons.map((reason) => ({
        ...reason,
        message: withhold(reason.message, moves.agent.scan),
      }));
      await unlessOvertaken(moves.verdict({ role: name, submission }, [run.result], reasons));
      continue;
    }
    if (obstacles === 0) {
      const text = `The runner cannot run ${name} yet, which spends no attempt: ${run.obstacle}`;
      await unlessOvertaken(moves.say(withhold(text, moves.agent.scan), "progress", name));
    }
    await pause(backoffMs(obstacles++, 5000, 300_000), stop);
  }
}

/** The mission may move on while a command is on its way, and its next event will show how. */
async function unlessOvertaken(sending: Promise<unknown>): Promise<void> {
  try {
    await sending;
  } catch (error) {
    if (!isRefusal(error, "wrong_state", "stale", "overdue", "not_checker", "limit_reached")) {
      throw error;
    }
  }
}
