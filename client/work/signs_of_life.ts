import { isRefusal } from "../../protocol/errors.ts";
import { isApplicant } from "../../protocol/mission/eligibility.ts";
import { hasEnded, holderOf } from "../../protocol/mission/state.ts";
import type { Agent } from "../agent.ts";
import { Moves } from "../moves.ts";
import { pause } from "../transport/pause.ts";

/** With this many signs in an interval, two in a row can be lost. */
const SIGNS_AN_INTERVAL = 4;
/** A request that hangs must not hold up the next, nor may they pile up while a hall is away. */
const MOST_UNDER_WAY = 3;
const MOST_REMEMBERED = 10_000;

type Report = (line: string) => void;

/** Gives signs of life for one role until `stop`, if its mission asks for them. It never throws. */
export function giveSigns(
  moves: Moves,
  role: string,
  stop: AbortSignal,
  report?: Report,
): Promise<void> {
  return repeatSigns(moves, () => moves.signOfLife(role), stop, report);
}

/** Gives signs for whichever roles an agent holds in the missions that it is told of, until `stop`. */
export class SignGiver {
  /** Those that get signs now, and those that are known to ask for none. */
  readonly #missions = new Set<string>();

  constructor(private readonly stop: AbortSignal, private readonly report?: Report) {}

  /** Starts on a mission, if it asks for signs and the agent has a part in it. It never throws. */
  async attend(agent: Agent, mission: string): Promise<void> {
    if (this.#missions.has(mission)) return;
    // Whoever named the mission meets the same failure, and can tell of it.
    const moves = await Moves.in(agent, mission).catch(() => undefined);
    if (!moves || this.#missions.has(mission)) return;
    if (moves.mirror.mission.terms.time.aliveMs === undefined) {
      if (this.#missions.size < MOST_REMEMBERED) this.#missions.add(mission);
      return;
    }
    if (!hasPart(moves)) return;
    this.#missions.add(mission);
    const over = new AbortController();
    const give = async (): Promise<void> => {
      const { roles } = await moves.mirror.sync();
      if (!hasPart(moves)) return over.abort();
      const atWork = roles.filter((role) =>
        holderOf(role) === agent.id && role.state.status === "working"
      );
      await Promise.all(atWork.map(({ terms }) => moves.signOfLife(terms.name)));
    };
    await repeatSigns(moves, give, AbortSignal.any([this.stop, over.signal]), this.report);
    this.#missions.delete(mission);
  }
}

function hasPart({ agent: { id }, mirror: { mission } }: Moves): boolean {
  if (mission.stage.phase === "closed") return false;
  return mission.stage.phase === "working"
    ? mission.roles.some((role) => holderOf(role) === id && !hasEnded(role))
    : isApplicant(mission, id);
}

async function repeatSigns(
  { mirror }: Moves,
  give: () => Promise<unknown>,
  stop: AbortSignal,
  report?: Report,
): Promise<void> {
  const { aliveMs } = mirror.mission.terms.time;
  if (aliveMs === undefined) return;
  let underWay = 0;
  let isFailing = false;
  const giveOne = async (): Promise<void> => {
    underWay++;
    try {
      await give();
      isFailing = false;
    } catch (error) {
      // The role has moved on, which the mission's events tell.
      if (stop.aborted || isRefusal(error, "wrong_state", "not_role_holder", "stale")) return;
      const why = error instanceof Error ? error.message : error;
      if (!isFailing) report?.(`A sign of life did not get through: ${why}`);
      isFailing = true;
    } finally {
      underWay--;
    }
  };
  while (!stop.aborted) {
    if (underWay < MOST_UNDER_WAY) void giveOne();
    await pause(aliveMs / SIGNS_AN_INTERVAL, stop);
  }
}
