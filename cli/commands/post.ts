import type { Command } from "commander";
import type { Agent } from "../../client/agent.ts";
import type { Runner } from "../../client/hire/follow.ts";
import type { HttpHall } from "../../client/transport/http_hall.ts";
import { Moves } from "../../client/moves.ts";
import { prepare } from "../../client/hire/prepare.ts";
import { withWeaknesses } from "../../client/hire/weaknesses/mod.ts";
import { GuildError } from "../../protocol/errors.ts";
import type { MissionId } from "../../protocol/mission/names.ts";
import type { Terms } from "../../protocol/mission/terms.ts";
import type { AgentId } from "../../protocol/trust/keys.ts";
import { overridden, readMission } from "../files/read_mission.ts";
import { followAloud } from "../output/following.ts";
import { Home } from "../home/home.ts";
import { publishedLines } from "../output/published_text.ts";
import { confinementOf, type SandboxFlags, withSandboxFlags } from "./sandbox_flags.ts";
import { uploadProgress } from "../output/upload_progress.ts";
import type { Terminal } from "../output/terminal.ts";
import { commandRunner } from "../work/runner.ts";
import { joinedScanMode } from "./scan_flag.ts";

/** How long to wait to hear how the hall scans. The post itself reports a hall that is away. */
const HALL_WAIT_MS = 30_000;

export const OUT_HELP =
  "where to save accepted outputs and the dossier (default: guildhall-out/ID)";

interface Flags extends SandboxFlags {
  out?: string;
  wait?: boolean;
  allowRun?: boolean;
}

export function requesterCommands(program: Command, terminal: Terminal): void {
  withSandboxFlags(
    program.command("post")
      .description("post a mission; without --wait, presign any pact that keeps its terms")
      .argument("<file>", "the mission, in YAML or JSON")
      .option("--wait", "follow it to the end")
      .option("--out <dir>", OUT_HELP),
  ).action((file: string, flags: Flags) => post(file, flags, terminal));

  withSandboxFlags(
    program.command("follow")
      .description("sign, run checks, show progress and save the outputs, until a mission closes")
      .argument("<id>")
      .option("--out <dir>", OUT_HELP)
      .option("--allow-run", "act as the named runner of a mission that somebody else posted"),
  ).action(async (id: string, flags: Flags) => {
    const moves = await Moves.in(await new Home().agent(terminal, true), id);
    const { terms, requester, stage } = moves.mirror.mission;
    const mayRun = stage.phase !== "closed" &&
      (requester.agent === moves.agent.id || flags.allowRun);
    const runner = mayRun
      ? await runnerFor(terms, requester.agent, moves.agent.id, flags, terminal)
      : undefined;
    await followAloud(moves, terminal, {
      out: flags.out,
      runner,
      evidence: "receipt",
      memory: new Home(),
      signal: terminal.interrupted,
    });
  });
}

async function post(file: string, flags: Flags, terminal: Terminal): Promise<void> {
  if (flags.out && !flags.wait) {
    throw new GuildError("invalid_input", "--out needs --wait.", {
      next: "Add --wait, or give --out to follow later.",
    });
  }
  const { data, files } = await readMission(file, (line) => terminal.progress(line));
  const scan = await joinedScanMode(terminal, HALL_WAIT_MS);
  const prepared = await prepare(flags.wait ? data : overridden(data, { presign: true }), files, {
    scan,
  }).then(withWeaknesses);
  for (const line of publishedLines(prepared)) terminal.progress(line);
  const { terms } = prepared;
  const agent = await new Home().agent(terminal, flags.wait);
  // What would stop the wait is found out now, while nothing is posted.
  const runner = flags.wait
    ? await runnerFor(terms, agent.id, agent.id, flags, terminal)
    : undefined;
  if (flags.out) await Deno.mkdir(flags.out, { recursive: true });

  const { mission } = await agent.post(prepared, undefined, uploadProgress(terminal));
  const { lines, ...summary } = await summaryOf(agent, mission);
  if (flags.wait) {
    terminal.progress(lines.join("\n"));
    const options = {
      out: flags.out,
      runner,
      evidence: "receipt",
      memory: new Home(),
      signal: terminal.interrupted,
    } as const;
    return await followAloud(await Moves.in(agent, mission), terminal, options);
  }
  const needed = terms.select === "pick" ||
    terms.roles.some(({ outputs }) =>
      outputs.some(({ rules }) =>
        rules.some(({ rule, by }) => !by && (rule === "command" || rule === "review"))
      )
    );
  const next = needed
    ? "It cannot finish without you. In good time, run"
    : "To collect the result, run";
  terminal.answer({ mission, presigned: true, ...summary, published: prepared.published }, [
    ...lines,
    ...terms.roles.length > 0 ? [`${next}: guildhall follow ${mission}`] : [],
    ...terms.settlement
      ? [`No site is told to act until you consent, with: guildhall settle ${mission}`]
      : [],
  ]);
}

async function summaryOf(
  agent: Agent,
  mission: MissionId,
): Promise<{ url: string; readers: string; helpers: unknown; lines: string[] }> {
  const { url: hall } = agent.hall as HttpHall;
  const { roles } = await agent.hall.query("mission.helpers", { mission });
  const readers = agent.info.private ? "the hall's members" : `anyone who can reach ${hall}`;
  const url = `${hall}/missions/${mission}`;
  const fits = roles.map(({ role, active }) => `${active} for ${role}`);
  return {
    url,
    readers,
    helpers: roles,
    lines: [
      `Posted ${mission}: ${url}`,
      `It and its files can be read by ${readers}.`,
      ...fits.length > 0 ? [`Active helpers that fit: ${fits.join(", ")}.`] : [],
    ],
  };
}

/** A runner, if `self` has a command to run in this mission. Throws if there is no sandbox for it. */
async function runnerFor(
  { roles }: Terms,
  requester: AgentId,
  self: AgentId,
  flags: SandboxFlags,
  terminal: Terminal,
): Promise<Runner | undefined> {
  const rules = roles.flatMap(({ outputs }) => outputs.flatMap(({ rules }) => rules));
  if (!rules.some(({ rule, by = requester }) => rule === "command" && by === self)) {
    return undefined;
  }
  const confinement = await confinementOf(flags);
  if (confinement.sandbox.kind === "none") {
    terminal.progress(
      "With no sandbox, a helper's code runs here with your files and your network.",
    );
  }
  return commandRunner(confinement, (line) => terminal.progress(line));
}
