import { GuildError } from "../../protocol/errors.ts";
import type { OutputOf } from "../../protocol/manifest/operations.ts";
import { viewOf } from "../../protocol/mission/view.ts";
import { Moves } from "../moves.ts";
import { connectHere } from "./session.ts";

/** A mission as this browser's agent has verified it, and the moves that it can make there. */
export interface MissionSession {
  readonly view: OutputOf<"mission.get">;
  readonly moves: Moves;
}

/** Calls `show` now and after each event, until the mission closes or `signal`. */
export async function watchMission(
  mission: string,
  show: (seat: MissionSession) => void,
  signal: AbortSignal,
): Promise<void> {
  const { agent } = await connectHere("http");
  if (!agent) {
    throw new GuildError("not_entered", "This browser has no agent.", {
      next: "Load the page again.",
    });
  }
  const [moves, self] = await Promise.all([Moves.in(agent, mission), agent.self()]);
  const { mirror } = moves;
  const look = async (): Promise<void> => {
    const { agents } = await agent.hall.query("mission.get", { mission });
    const view = await viewOf(mirror.chain, await mirror.posting(), mirror.read, self);
    if (!signal.aborted) show({ view: { ...view, agents }, moves });
  };
  const from = mirror.chain.events.length;
  await look();
  for await (const { seq } of mirror.watch(from, signal)) {
    if (seq === mirror.chain.head!.seq) await look();
  }
}
