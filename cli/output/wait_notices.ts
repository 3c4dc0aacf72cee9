import type { Moves } from "../../client/moves.ts";
import { pause } from "../../client/transport/pause.ts";
import { GuildError } from "../../protocol/errors.ts";
import type { Chain } from "../../protocol/mission/chain.ts";
import { clocksOf } from "../../protocol/mission/state.ts";
import { describeWait, type Wait, waitsOf } from "../../protocol/mission/waiting.ts";
import { formatDuration } from "../../protocol/text/duration.ts";
import type { AgentId } from "../../protocol/trust/keys.ts";
import type { Names } from "./names.ts";

/** The silences after which a wait is named. The last one repeats. */
const SILENCES_MS = [10_000, 50_000, 240_000, 600_000, 1_800_000];

/** Says whom a followed mission waits for, less and less often while that stays the same. */
export class WaitNotices implements Disposable {
  #waits = "";
  #timing = new AbortController();

  constructor(
    private readonly moves: Moves,
    private readonly names: Names,
    private readonly say: (line: string) => void,
    private readonly silencesMs: readonly number[] = SILENCES_MS,
  ) {}

  /** To be called after each event. */
  update(): void {
    const waits = waitsOf(this.moves.mirror.mission);
    if (JSON.stringify(waits) === this.#waits) return;
    this.#waits = JSON.stringify(waits);
    this.#timing.abort();
    this.#timing = new AbortController();
    if (waits.length > 0) void this.#repeat(waits, this.#timing.signal);
  }

  [Symbol.dispose](): void {
    this.#timing.abort();
  }

  async #repeat(waits: readonly Wait[], signal: AbortSignal): Promise<void> {
    for (let said = 0; !signal.aborted; said++) {
      await pause(this.silencesMs[said] ?? this.silencesMs.at(-1)!, signal);
      if (signal.aborted) return;
      // Trouble with the hall is for the follower to report. Both only add to what is said.
      const active = await this.#lookUp(waits, signal).catch((error) =>
        error instanceof GuildError || signal.aborted ? [] : Promise.reject(error)
      );
      if (!signal.aborted) { for (const wait of waits) this.say(this.#lineOf(wait, active)); }
    }
  }

  /** Learns the names in `waits`, and gives the helpers that fit each role if one is open. */
  async #lookUp(waits: readonly Wait[], signal: AbortSignal): Promise<Active[]> {
    const { agent: { hall }, mirror: { id: mission } } = this.moves;
    for (const { agent } of waits) if (agent) await this.names.learn(hall, agent);
    if (!waits.some(({ what }) => what === "helpers" || what === "replacement")) return [];
    return (await hall.query("mission.helpers", { mission }, signal)).roles;
  }

  #lineOf(wait: Wait, active: readonly Active[]): string {
    const { agent, mirror: { chain } } = this.moves;
    const nameOf = (who: AgentId): string => who === agent.id ? "you" : this.names.of(who);
    const { since, until } = timesOf(chain, wait);
    const now = agent.now();
    const open = active.filter(({ role }) =>
      wait.what === "helpers" || (wait.what === "replacement" && wait.role === role)
    );
    return [
      `${new Date(now).toTimeString().slice(0, 8)} Waiting for ${describeWait(wait, nameOf)}:`,
      `${formatDuration(Math.max(0, now - since), 2)} so far${
        until && until > now ? `, ${formatDuration(until - now, 2)} left` : ""
      }.`,
      ...open.length > 0
        ? [
          `Active helpers that fit: ${
            open.map(({ role, active }) => `${active} for ${role}`).join(", ")
          }.`,
        ]
        : [],
    ].join(" ");
  }
}

interface Active {
  readonly role: string;
  readonly active: number;
}

function timesOf(
  { mission, events }: Chain,
  { what, role }: Wait,
): { since: number; until?: number } {
  if (what === "answer") {
    const asked = events.findLast(({ facts }) =>
      facts.some((fact) => fact.type === "said" && fact.kind === "question")
    );
    return { since: asked!.at };
  }
  const state = mission!.roles.find(({ terms }) => terms.name === role)?.state;
  const clock = state && "clock" in state ? state.clock : clocksOf(mission!)[0];
  return clock ?? { since: events.at(-1)!.at };
}
