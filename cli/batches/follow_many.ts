import { join } from "node:path";
import type { Agent } from "../../client/agent.ts";
import type { BatchState } from "../../client/hire/batch.ts";
import { serveDuties } from "../../client/hire/duties.ts";
import type { Mirror } from "../../client/mirror.ts";
import { pause } from "../../client/transport/pause.ts";
import type { Profiles } from "../../protocol/manifest/agent.ts";
import { batchMissionOf, outcomeOf, tasksOf } from "../../protocol/mission/batch.ts";
import type { MissionId } from "../../protocol/mission/names.ts";
import type { Step } from "../../protocol/mission/next.ts";
import { BatchProgress } from "../output/batch_progress.ts";
import { proseOf } from "../output/following.ts";
import { dutyNotice } from "../output/step_text.ts";
import type { Terminal } from "../output/terminal.ts";
import type { LocalRunner } from "../work/runner.ts";
import { RolledBackMissions } from "./rolled_back_missions.ts";
import { folderNameOf, type Joining, type Saved, saveJoined, saveMission } from "./saving.ts";

const LOOK_MS = 1000;
/** A mission outside a batch is asked about by itself, so many are looked at less often. */
const LOOK_MS_A_MISSION = 200;

/** A batch, or missions that are in none, and where to save what they give. */
export interface Group {
  readonly name?: string;
  readonly loose?: readonly Mirror[];
  readonly out: string;
}

export interface Followed extends Group {
  readonly state: BatchState;
  readonly saved: ReadonlyMap<string, Saved>;
  readonly joining: Joining;
  /** Those that the hall has rolled back, which were not followed. */
  readonly setAside: ReadonlySet<string>;
  /** Whether the user interrupted while some of it was open. */
  readonly isStopped: boolean;
}

export interface FollowManyOptions {
  readonly runner?: LocalRunner;
  readonly jobs?: number;
  readonly aside?: RolledBackMissions;
  /** Posts more of the missions. Following does not end before this has. */
  meanwhile?(signal: AbortSignal): Promise<void>;
}

/**
 * The requester's side of every mission in `groups`, until all have closed or the user interrupts.
 * Each mission is saved as it closes, and a split's outputs are joined at the end.
 */
export async function followMany(
  agent: Agent,
  groups: readonly Group[],
  terminal: Terminal,
  { runner, jobs = 1, meanwhile, aside = new RolledBackMissions(terminal) }: FollowManyOptions,
): Promise<Followed[]> {
  // A folder that cannot be made is found out now, and not once the work is paid for.
  for (const { out } of groups) await Deno.mkdir(out, { recursive: true });
  const ended = new AbortController();
  const signal = AbortSignal.any([terminal.interrupted, ended.signal]);
  const failures: unknown[] = [];
  const fail = (error: unknown): void => {
    // Stopping also cuts short whatever call was on its way.
    if (!signal.aborted) failures.push(error);
    ended.abort();
  };
  let isPosting = meanwhile !== undefined;
  const isMember = membership(agent, groups);
  const others = [
    meanwhile?.(signal).then(() => isPosting = false, fail),
    serveDuties(agent, {
      wants: async (id) => !aside.ids.has(id) && !!await isMember(id).catch(aside.note),
      onRolledBack: aside.note,
      runner: runner?.run,
      atOnce: jobs,
      onDuty: async ({ mirror }, duty) =>
        terminal.progress(await noticeOf(mirror, { ...duty, duty: true })),
    }, signal).catch(fail),
  ];

  const saved = new Map<MissionId, Saved>();
  let states = groups.map(({ name = "" }): BatchState => ({ name, tasks: [], agents: {} }));
  let isDone = false;
  const agents: Profiles = {};
  const restMs = groups.reduce((ms, { loose = [] }) => ms + loose.length * LOOK_MS_A_MISSION, 0);
  try {
    using progress = new BatchProgress(terminal);
    while (!signal.aborted && !isDone) {
      const mayGrow = isPosting;
      states = await Promise.all(groups.map((group) => stateOf(agent, group, agents, aside)));
      const shown = states.length === 1 ? states[0]! : together(states);
      if (shown.tasks.length > 0) progress.update(shown, agent.now());
      for (const [index, { out }] of groups.entries()) {
        for (const { mission, folder } of closedIn(states[index]!, out, saved)) {
          signal.throwIfAborted();
          if (aside.ids.has(mission)) continue;
          const result = await saveMission(agent, mission, folder).catch(aside.note);
          if (result) saved.set(mission, result);
          for (const note of result?.notes ?? []) terminal.progress(note);
        }
      }
      isDone = !mayGrow &&
        shown.tasks.every(({ outcome, missions }) =>
          outcome || missions.every((each) => outcomeOf(each) || aside.ids.has(each.mission))
        );
      if (!isDone) await pause(Math.max(LOOK_MS, restMs), signal);
    }
  } catch (error) {
    fail(error);
  }
  ended.abort();
  await Promise.all(others);
  if (failures.length > 0) throw failures[0];

  const followed: Followed[] = [];
  for (const [index, group] of groups.entries()) {
    const state = states[index]!;
    const isWhole = aside.tasksIn(state.name).size === 0 &&
      !group.loose?.some(({ id }) => aside.ids.has(id));
    const joining = isDone && isWhole
      ? await saveJoined(agent, state, group.out)
      : { joined: {}, lines: [], isWhole: false };
    followed.push({ ...group, state, saved, joining, setAside: aside.ids, isStopped: !isDone });
  }
  return followed;
}

/** By each mission's own label, so that one which is posted meanwhile is served at once. */
function membership(agent: Agent, groups: readonly Group[]): (id: MissionId) => Promise<boolean> {
  const known = new Map(groups.flatMap(({ loose = [] }) => loose.map(({ id }) => [id, true])));
  return async (id) => {
    if (!known.has(id)) {
      const { requester, terms: { batch } } = (await agent.mirror(id)).mission;
      const isNamed = !!batch && groups.some(({ name }) => name === batch.name);
      known.set(id, isNamed && requester.agent === agent.id);
    }
    return known.get(id)!;
  };
}

async function stateOf(
  agent: Agent,
  { name, loose }: Group,
  agents: Profiles,
  aside: RolledBackMissions,
): Promise<BatchState> {
  if (name !== undefined) return await aside.readBatch(agent, name);
  const missions = [];
  for (const [index, mirror] of loose!.entries()) {
    if (mirror.mission.stage.phase !== "closed" && !aside.ids.has(mirror.id)) {
      await mirror.sync().catch(aside.note);
    }
    const line = batchMissionOf(mirror.mission, { name: "", task: mirror.id, index, round: 1 });
    const { holder } = line;
    if (holder) agents[holder] ??= await agent.hall.query("agent.get", { agent: holder });
    missions.push(line);
  }
  return { name: "Outside batches", tasks: tasksOf(missions), agents };
}

/** Several batches as one, for display. */
function together(states: readonly BatchState[]): BatchState {
  return {
    name: "All",
    tasks: states.flatMap(({ name, tasks }) =>
      tasks.map((task) =>
        task.missions[0]!.label.name ? { ...task, id: `${name}/${task.id}` } : task
      )
    ),
    agents: Object.assign({}, ...states.map(({ agents }) => agents)),
  };
}

function* closedIn(
  { tasks }: BatchState,
  out: string,
  saved: ReadonlyMap<MissionId, Saved>,
): Iterable<{ mission: MissionId; folder: string }> {
  const ids = tasks.map(({ id }) => id);
  for (const { id, missions } of tasks) {
    for (const { mission, label: { entry } } of missions.filter(outcomeOf)) {
      if (saved.has(mission)) continue;
      yield { mission, folder: join(out, folderNameOf(id, ids), entry ? `entry-${entry}` : "") };
    }
  }
}

/** A duty that is a person's, with the task that it is in, and the question if it is to answer one. */
async function noticeOf(mirror: Mirror, step: Step): Promise<string> {
  const asked = step.action === "say" &&
    mirror.chain.events.findLast(({ facts }) =>
      facts.some((fact) => fact.type === "said" && fact.kind === "question")
    );
  const question = asked ? await proseOf(asked, mirror) : [];
  return [
    `${mirror.mission.terms.batch?.task ?? mirror.id} waits for you.`,
    ...question.map((text) => text.replace(/^/gm, "   | ")),
    dutyNotice(mirror.mission, step),
  ].join("\n");
}
