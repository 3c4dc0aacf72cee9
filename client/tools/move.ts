import { parse } from "../../protocol/parse.ts";
import { Duration, durationMs } from "../../protocol/text/duration.ts";
import type { Sent } from "../agent.ts";
import { Moves } from "../moves.ts";
import type { Call } from "./context.ts";
import { agentOf } from "./reading.ts";
import type { Answer } from "./result.ts";
import { nextIn } from "./steps.ts";

/** Makes one move, and tells what it changed. */
export async function move(
  call: Call,
  mission: string,
  make: (moves: Moves) => Promise<Sent>,
): Promise<Answer> {
  return await moveFrom(call, await Moves.in(agentOf(call), mission), make);
}

/** The same, from a mission that was just brought up to date. */
export async function moveFrom(
  call: Call,
  moves: Moves,
  make: (moves: Moves) => Promise<Sent>,
): Promise<Answer> {
  const sent = await make(moves);
  const { mission, acknowledgement, next } = sent;
  await moves.mirror.reach(sent);
  const changed = moves.mirror.chain.events[acknowledgement.payload.seq]!.facts.map(({ type }) =>
    type
  );
  return {
    mission,
    changed: [...new Set(changed)],
    next: nextIn(call.door, mission, next, changed.includes("closed")),
  };
}

export function msOf(time: string): number {
  return durationMs(parse(Duration, time, "The time"))!;
}
