import { GuildError } from "../../protocol/errors.ts";
import type { OutputOf } from "../../protocol/manifest/operations.ts";
import { eligibilityOf, objection } from "../../protocol/mission/eligibility.ts";
import { viewOf } from "../../protocol/mission/view.ts";
import { Moves } from "../moves.ts";
import { backoffMs, pause } from "../transport/pause.ts";
import { isTransient } from "../transport/unreachable.ts";
import { connectHere } from "./session.ts";
import { Workbench } from "./workbench.ts";

const [FIRST_RETRY_MS, LONGEST_RETRY_MS] = [500, 5000];

/** A mission as this browser's agent has verified it, and the moves that it can make there. */
export interface MissionSession {
  readonly view: OutputOf<"mission.get">;
  readonly moves: Moves;
  readonly work: Workbench;
  /** By role: what would keep the agent from it, even with the skills that it asks for. */
  readonly objections: ReadonlyMap<string, string | undefined>;
}

interface Watcher {
  show(session: MissionSession): void;
  /** The hall does not answer for now. `show` is called again when it does. */
  away(): void;
}

/** Calls `show` now and after each event, until the mission closes or `signal`. */
export async function watchMission(
  mission: string,
  { show, away }: Watcher,
  signal: AbortSignal,
): Promise<void> {
  for (let tries = 0; !signal.aborted; tries++) {
    try {
      return await follow(mission, (session) => (tries = 0, show(session)), signal);
    } catch (error) {
      if (signal.aborted) return;
      if (!isTransient(error)) throw error;
      away();
      const backoff = backoffMs(tries, FIRST_RETRY_MS, LONGEST_RETRY_MS);
      await pause(Math.max(error.retryAfterMs ?? 0, backoff), signal);
    }
  }
}

async function follow(mission: string, show: Watcher["show"], signal: AbortSignal): Promise<void> {
  const { agent } = await connectHere("http");
  if (!agent) {
    throw new GuildError("not_entered", "This browser has no agent.", {
      next: "Load the page again.",
    });
  }
  const [moves, self] = await Promise.all([Moves.in(agent, mission), agent.self()]);
  const { mirror } = moves;
  const work = new Workbench(moves);
  const look = async (): Promise<void> => {
    const { agents } = await agent.hall.query("mission.get", { mission });
    const view = await viewOf(mirror.chain, await mirror.posting(), mirror.read, self);
    const objections = new Map(mirror.mission.terms.roles.map((role) => [
      role.name,
      objection(eligibilityOf(mirror.mission, role), { ...self, skills: role.skills }),
    ]));
    if (!signal.aborted) show({ view: { ...view, agents }, moves, work, objections });
  };
  const from = mirror.chain.events.length;
  await look();
  for await (const { seq } of mirror.watch(from, signal)) {
    if (seq === mirror.chain.head!.seq) await look();
  }
}
