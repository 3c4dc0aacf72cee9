import { join } from "node:path";
import { type Command, Option } from "commander";
import type { Agent } from "../../client/agent.ts";
import type { Mirror } from "../../client/mirror.ts";
import { Moves } from "../../client/moves.ts";
import { GuildError } from "../../protocol/errors.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { outcomeOf } from "../../protocol/mission/batch.ts";
import type { MissionId } from "../../protocol/mission/names.ts";
import { answerForAll, answerForBatch } from "../batches/answer.ts";
import { followMany } from "../batches/follow_many.ts";
import { RolledBackMissions } from "../batches/rolled_back_missions.ts";
import { agentFor } from "../hire/find_agent.ts";
import { Home } from "../home/home.ts";
import { followAloud } from "../output/following.ts";
import { defaultOut } from "../output/save_outputs.ts";
import type { Terminal } from "../output/terminal.ts";
import type { LocalRunner } from "../work/runner.ts";
import { jobCount } from "./arguments.ts";
import { hasRuleToRun, runnerFor, type WithheldFlag, withWithheldFlag } from "./runner_flags.ts";
import { type SandboxFlags, withSandboxFlags } from "./sandbox_flags.ts";

export const OUT_HELP =
  "where to save accepted outputs and the dossier (default: guildhall-out/ID)";
export const JOBS_HELP = "of many missions: how many rules to run at once (default: 1)";

interface Flags extends SandboxFlags, WithheldFlag {
  out?: string;
  allowRun?: boolean;
  batch?: string;
  all?: boolean;
  jobs?: number;
}

export function followCommand(program: Command, terminal: Terminal): void {
  withWithheldFlag(withSandboxFlags(
    program.command("follow")
      .description("sign, run checks, show progress and save the outputs, until a mission closes")
      .argument("[id]")
      .option("--batch <name>", "follow every mission of a batch, and join a split's outputs")
      .option("--all", "follow every open mission that you posted, with the rest of its batch")
      .option("--jobs <n>", JOBS_HELP, jobCount)
      .option("--out <dir>", OUT_HELP)
      .addOption(
        new Option("--allow-run", "act as the named runner of a mission that somebody else posted")
          .conflicts(["batch", "all"]),
      ),
  )).action((id: string | undefined, flags: Flags) => {
    if ([id, flags.batch, flags.all].filter((each) => each !== undefined).length !== 1) {
      throw new GuildError("invalid_input", "Name one thing to follow.", {
        next: "Give a mission's id, or --batch NAME, or --all.",
      });
    }
    if (id !== undefined) return followOne(id, flags, terminal);
    return flags.all ? followAll(flags, terminal) : followBatch(flags.batch!, flags, terminal);
  });
}

async function followOne(id: string, flags: Flags, terminal: Terminal): Promise<void> {
  const moves = await Moves.in(await agentFor(new Home(), terminal, { mission: id }, true), id);
  const { terms, requester, stage } = moves.mirror.mission;
  const mayRun = stage.phase !== "closed" && (requester.agent === moves.agent.id || flags.allowRun);
  await using runner = mayRun && hasRuleToRun(terms, requester.agent, moves.agent.id)
    ? await runnerFor([{ posting: await moves.mirror.posting() }], flags, terminal)
    : undefined;
  await followAloud(moves, terminal, {
    out: flags.out,
    runner: runner?.run,
    evidence: "receipt",
    memory: new Home(),
    signal: terminal.interrupted,
  });
}

async function followBatch(name: string, flags: Flags, terminal: Terminal): Promise<void> {
  const agent = await agentFor(new Home(), terminal, { batch: name }, true);
  const aside = new RolledBackMissions(terminal);
  const { tasks } = await aside.expectBatch(agent, name);
  const open = tasks.flatMap(({ missions }) => missions).filter((each) => !outcomeOf(each));
  const mirrors = await mirrorsOf(agent, open.map(({ mission }) => mission), aside);
  await using runner = await runnerOf(agent, mirrors, flags, terminal);
  const groups = [{ name, out: flags.out ?? defaultOut(name) }];
  const [followed] = await followMany(agent, groups, terminal, { runner, jobs: flags.jobs, aside });
  answerForBatch(followed!, terminal);
}

async function followAll(flags: Flags, terminal: Terminal): Promise<void> {
  const agent = await new Home().agent(terminal, true);
  const aside = new RolledBackMissions(terminal);
  const mirrors = await mirrorsOf(agent, await openMissionsOf(agent), aside);
  await using runner = await runnerOf(agent, mirrors, flags, terminal);
  const out = flags.out ?? defaultOut("");
  const names = new Set(mirrors.flatMap(({ mission }) => mission.terms.batch?.name ?? []));
  const loose = mirrors.filter(({ mission }) => !mission.terms.batch);
  const groups = [
    ...[...names].map((name) => ({ name, out: join(out, name) })),
    ...loose.length > 0 ? [{ loose, out }] : [],
  ];
  const followed = await followMany(agent, groups, terminal, { runner, jobs: flags.jobs, aside });
  answerForAll(followed, aside.ids, terminal);
}

/** Oldest first. The phases are asked for in their order, so a mission that moves on is not missed. */
async function openMissionsOf(agent: Agent): Promise<MissionId[]> {
  const postedAt = new Map<MissionId, number>();
  // A draft that is not signed goes back to recruiting.
  for (const status of ["recruiting", "signing", "recruiting", "working", "settling"] as const) {
    let cursor: string | undefined;
    do {
      const query = { agent: agent.id, status, limit: LIMITS.pageItems, cursor };
      const page = await agent.hall.query("mission.list", query);
      for (const card of page.missions) {
        if (card.requester === agent.id) postedAt.set(card.id, card.postedAt);
      }
      cursor = page.cursor;
    } while (cursor);
  }
  return [...postedAt].sort(([, a], [, b]) => a - b).map(([id]) => id);
}

async function mirrorsOf(
  agent: Agent,
  missions: readonly MissionId[],
  aside: RolledBackMissions,
): Promise<Mirror[]> {
  const mirrors: Mirror[] = [];
  for (const mission of missions) {
    const mirror = await agent.mirror(mission).catch(aside.note);
    if (mirror) mirrors.push(mirror);
  }
  return mirrors;
}

/** One runner for all of `mirrors`, unless none has a rule for this agent to run. */
async function runnerOf(
  { id }: Agent,
  mirrors: readonly Mirror[],
  flags: Flags,
  terminal: Terminal,
): Promise<LocalRunner | undefined> {
  const missions = [];
  for (const mirror of mirrors.filter(({ mission }) => hasRuleToRun(mission.terms, id, id))) {
    missions.push({ posting: await mirror.posting() });
  }
  return missions.length > 0 ? await runnerFor(missions, flags, terminal) : undefined;
}
