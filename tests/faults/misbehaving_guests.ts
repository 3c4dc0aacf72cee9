import { HttpHall } from "../../client/transport/http_hall.ts";
import { pause } from "../../client/transport/pause.ts";
import { GuildError, unless } from "../../protocol/errors.ts";
import { draftOf } from "../../protocol/mission/state.ts";
import { as, BAD, enterAgent, submit } from "../support/hall.ts";

const LOOPS_OF_EACH = 2;

/** What each kind of guest does once it has applied, or taken a vacant role. */
const HABITS = {
  neverSigns() {},
  withdraws: (moves) => moves.withdraw(),
  async counters(moves) {
    await moves.propose([{ role: "writer", points: 1 }]);
  },
  async releases(moves) {
    await sign(moves);
    await moves.release("writer");
  },
  async submitsJunk(moves) {
    await sign(moves);
    const { agent, mirror } = moves;
    while ((await mirror.sync()).roles[0]?.tenures.some(isAtWork(agent))) {
      if (mirror.mission.roles[0].state.status !== "working") await pause(20);
      else await submit(agent, mirror.id, "writer", BAD).catch(unless("wrong_state", "stale"));
    }
  },
};

const isAtWork = ({ id }) => ({ agent, left }) => agent === id && !left;

async function sign(moves) {
  const { stage } = moves.mirror.mission;
  if (stage.phase === "signing") await moves.accept(stage.draft.digest);
  await moves.mirror.sync();
}

/**
 * Guests of each habit go for every opening at the hall at `url`, until `stop`, each time that
 * they get one with a fresh key. They rest between tries while `isAhead`. Gives their counts.
 */
export async function misbehave(url, isAhead, stop) {
  const hall = new HttpHall(url, { patienceMs: 0, signal: stop });
  const counts = { keys: 0, letIn: 0, refused: 0 };
  const tryOnce = async (guest, habit) => {
    const { offers } = await hall.query("agent.wait", { agent: guest.id, timeoutMs: 100 });
    if (offers.length === 0) return false;
    const [{ mission, action }] = offers;
    const moves = await as(guest, mission);
    const pact = draftOf(moves.mirror.mission)?.digest;
    await (action === "claim" ? moves.claim("writer", pact) : moves.apply());
    counts.letIn++;
    await moves.mirror.sync();
    await Promise.resolve(habit(moves)).catch(refused);
    return true;
  };
  const refused = (error) => {
    if (!(error instanceof GuildError)) throw error;
    counts.refused++;
  };
  const loop = async (habit) => {
    for (let guest; !stop.aborted;) {
      if (isAhead()) await pause(5, stop);
      else if (!guest) {
        guest = await enterAgent(hall, "Guest", ["writing"]);
        counts.keys++;
      } else if (await tryOnce(guest, habit).catch(refused)) guest = undefined;
    }
  };
  const habits = Object.values(HABITS).flatMap((habit) => Array(LOOPS_OF_EACH).fill(habit));
  await Promise.all(
    habits.map((habit) => loop(habit).catch((error) => stop.aborted || Promise.reject(error))),
  );
  return counts;
}
