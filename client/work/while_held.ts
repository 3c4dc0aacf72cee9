import { holderOf, type Mission } from "../../protocol/mission/state.ts";
import type { Moves } from "../moves.ts";
import { pause } from "../transport/pause.ts";

/** How long a hall is given to record a deadline, or the outage that moves it. */
const LATE_MS = 3000;

/** Resolves, with the reason, once the role is no longer this agent's to work on. */
export async function whileHeld(
  { agent, mirror }: Moves,
  name: string,
  signal: AbortSignal,
): Promise<string> {
  const deadlineIn = ({ roles }: Mission): number | undefined => {
    const role = roles.find(({ terms }) => terms.name === name)!;
    return holderOf(role) === agent.id && role.state.status === "working"
      ? role.state.clock.until
      : undefined;
  };
  const movesWithin = async (until: number, ms: number): Promise<boolean> => {
    const round = new AbortController();
    const within = AbortSignal.any([signal, round.signal]);
    const moved = mirror.until((mission) => deadlineIn(mission) !== until, within);
    await Promise.race([moved, pause(ms, within)]).finally(() => round.abort());
    return await moved;
  };
  // More time, or an outage, moves the deadline.
  for (
    let until = deadlineIn(mirror.mission);
    until && !signal.aborted;
    until = deadlineIn(mirror.mission)
  ) {
    if (await movesWithin(until, Math.max(0, until - agent.now()) + LATE_MS)) continue;
    if (signal.aborted) break;
    // Only the hall can say that the time is up: it may have been away, or this clock wrong.
    const asked = new AbortController();
    const answered = agent.clock.measure().then(() => true);
    const patience = pause(
      mirror.mission.terms.time.workMs,
      AbortSignal.any([signal, asked.signal]),
    );
    if (!await Promise.race([answered, patience]).finally(() => asked.abort())) {
      return "its deadline is long past, and the hall does not answer";
    }
    if (until > agent.now() || await movesWithin(until, LATE_MS)) continue;
    if (deadlineIn(await mirror.sync()) === until) return "its deadline has passed";
  }
  const { tenures } = mirror.mission.roles.find(({ terms }) => terms.name === name)!;
  const isLate = tenures.some((tenure) => tenure.agent === agent.id && tenure.left === "silent");
  return isLate ? "its deadline has passed" : "the role is no longer ours";
}
