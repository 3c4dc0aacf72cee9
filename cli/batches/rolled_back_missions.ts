import type { Agent } from "../../client/agent.ts";
import { batchNamesOf, type BatchState, noSuchBatch, readBatch } from "../../client/hire/batch.ts";
import { RolledBack } from "../../client/rolled_back.ts";
import { inParallel } from "../../client/transport/in_parallel.ts";
import { isRefusal, unless } from "../../protocol/errors.ts";
import type { Acknowledgement } from "../../protocol/mission/acknowledgement.ts";
import { type BatchMission, LineState, stateOf } from "../../protocol/mission/batch.ts";
import type { MissionId } from "../../protocol/mission/names.ts";
import { digestOfJson } from "../../protocol/trust/digest.ts";
import { Home } from "../home/home.ts";
import type { Terminal } from "../output/terminal.ts";

const MISSIONS_AT_ONCE = 8;

type Acknowledged = Acknowledgement["payload"];

/** A mission that was posted from this home, or seen on the hall, with its last line if seen. */
interface Known {
  readonly task: string;
  readonly line?: BatchMission;
}

/** The missions that a command which follows many has set aside, and told the user of. */
export class RolledBackMissions {
  readonly ids: Set<MissionId> = new Set();
  readonly #batches = new Map<string, Map<MissionId, Known>>();

  constructor(
    private readonly terminal: Pick<Terminal, "progress">,
    private readonly home: Home = new Home(),
  ) {}

  /** A `catch` handler that sets a rolled-back mission aside. Any other error is thrown on. */
  readonly note = (error: unknown): undefined => {
    if (!(error instanceof RolledBack)) throw error;
    if (!this.ids.has(error.mission)) this.terminal.progress(error.notice);
    this.ids.add(error.mission);
  };

  /**
   * Sets aside the missions that `batch` has lost, and those that have lost a command. Call it with
   * each reading, since such a mission may never close, nor give a duty that would have it read.
   */
  async look(agent: Agent, { name, tasks }: BatchState): Promise<void> {
    const known = this.#batches.get(name) ?? new Map<MissionId, Known>();
    this.#batches.set(name, known);
    for (const { mission, task } of await this.home.postedIn(name)) {
      if (!known.has(mission)) known.set(mission, { task });
    }
    const missing = new Map(known);
    const doubtful: BatchMission[] = [];
    for (const line of tasks.flatMap(({ earlier, missions }) => [...earlier, ...missions])) {
      const before = known.get(line.mission)?.line;
      if (!before || mayHaveGoneBack(before, line)) doubtful.push(line);
      known.set(line.mission, { task: line.label.task, line });
      missing.delete(line.mission);
    }
    await inParallel(doubtful, MISSIONS_AT_ONCE, async (line) => {
      const kept = await this.#kept(agent, line.mission);
      if (!await holdsAll(agent, line, kept)) await this.#read(agent, line.mission);
    });
    await inParallel(missing, MISSIONS_AT_ONCE, async ([mission, { line }]) => {
      if (line || (await this.#kept(agent, mission)).length > 0) await this.#read(agent, mission);
    });
  }

  /** Reads a batch, and looks at it. */
  async readBatch(agent: Agent, name: string): Promise<BatchState> {
    const batch = await readBatch(agent, name);
    await this.look(agent, batch);
    return batch;
  }

  /** The same, but throws `not_found` if the batch has no tasks, and has lost none. */
  async expectBatch(agent: Agent, name: string): Promise<BatchState> {
    const batch = await this.readBatch(agent, name);
    if (batch.tasks.length + this.tasksIn(name).size > 0) return batch;
    throw noSuchBatch(name, await batchNamesOf(agent));
  }

  /** The tasks of the batch `name` that have a mission which is set aside. */
  tasksIn(name: string): Set<string> {
    const known = this.#batches.get(name);
    return new Set([...this.ids].flatMap((mission) => known?.get(mission)?.task ?? []));
  }

  /** `batch` without those tasks. Posted again, a lost mission would contradict its acknowledgement. */
  restOf(batch: BatchState): BatchState {
    const aside = this.tasksIn(batch.name);
    return { ...batch, tasks: batch.tasks.filter(({ id }) => !aside.has(id)) };
  }

  async #kept({ info }: Agent, mission: MissionId): Promise<Acknowledged[]> {
    if (this.ids.has(mission)) return [];
    return (await this.home.kept(mission)).map(({ payload }) => payload)
      .filter(({ hall }) => hall === info.key);
  }

  async #read(agent: Agent, mission: MissionId): Promise<void> {
    if (this.ids.has(mission)) return;
    await agent.mirror(mission).catch((error) =>
      this.note(isRefusal(error, "not_found") ? new RolledBack(mission, 0, "showed") : error)
    );
  }
}

/** It replays nothing: the line vouches for the post, and the last event's hash for the others. */
async function holdsAll(
  { hall }: Agent,
  { mission, postedAt }: BatchMission,
  kept: readonly Acknowledged[],
): Promise<boolean> {
  if (kept.some(({ seq, at }) => seq === 0 && at !== postedAt)) return false;
  const last = kept.toSorted((a, b) => a.seq - b.seq).at(-1);
  if (!last || last.seq === 0) return true;
  const page = await hall.query("mission.events", { mission, from: last.seq, limit: 1 })
    .catch(unless("not_found"));
  return !!page?.events[0] && digestOfJson(page.events[0]) === last.event;
}

/** Work that comes back for another attempt looks the same, and costs one needless reading. */
function mayHaveGoneBack(before: BatchMission, line: BatchMission): boolean {
  const rank = (each: BatchMission): number => LineState.options.indexOf(stateOf(each));
  return rank(line) < rank(before) || line.left < before.left ||
    (line.attempt ?? 0) < (before.attempt ?? 0);
}

export function asideJson(missions: ReadonlySet<string>): { setAside?: string[] } {
  return missions.size > 0 ? { setAside: [...missions] } : {};
}

export function asideLines(missions: ReadonlySet<string>): string[] {
  return [...missions].map((id) => `${id} was set aside, as the hall has rolled it back.`);
}
