import type { Command } from "commander";
import type { Agent } from "../../client/agent.ts";
import type { HttpHall } from "../../client/transport/http_hall.ts";
import { Moves } from "../../client/moves.ts";
import { prepare } from "../../client/hire/prepare.ts";
import { withWeaknesses } from "../../client/hire/weaknesses/mod.ts";
import { GuildError } from "../../protocol/errors.ts";
import type { MissionId } from "../../protocol/mission/names.ts";
import type { Terms } from "../../protocol/mission/terms.ts";
import { isRun } from "../../protocol/rules/kinds.ts";
import type { AgentId } from "../../protocol/trust/keys.ts";
import { overridden, readMission } from "../files/read_mission.ts";
import { followAloud } from "../output/following.ts";
import { Home } from "../home/home.ts";
import { publishedLines } from "../output/published_text.ts";
import {
  expectSound,
  localRunner,
  type RunnerSources,
  type WithheldFlag,
  withWithheldFlag,
} from "./runner_flags.ts";
import { confinementOf, type SandboxFlags, withSandboxFlags } from "./sandbox_flags.ts";
import { uploadProgress } from "../output/upload_progress.ts";
import type { Terminal } from "../output/terminal.ts";
import type { LocalRunner } from "../work/runner.ts";
import { joinedScanMode } from "./scan_flag.ts";

/** How long to wait to hear how the hall scans. The post itself reports a hall that is away. */
const HALL_WAIT_MS = 30_000;

export const OUT_HELP =
  "where to save accepted outputs and the dossier (default: guildhall-out/ID)";

interface Flags extends SandboxFlags, WithheldFlag {
  baseline?: boolean;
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
      .option("--baseline", "first run its tests, and refuse it if unsound (default with --wait)")
      .option("--no-baseline", "post it without that")
      .option("--out <dir>", OUT_HELP),
  ).action((file: string, flags: Flags) => post(file, flags, terminal));

  withWithheldFlag(withSandboxFlags(
    program.command("follow")
      .description("sign, run checks, show progress and save the outputs, until a mission closes")
      .argument("<id>")
      .option("--out <dir>", OUT_HELP)
      .option("--allow-run", "act as the named runner of a mission that somebody else posted"),
  )).action(async (id: string, flags: Flags) => {
    const moves = await Moves.in(await new Home().agent(terminal, true), id);
    const { terms, requester, stage } = moves.mirror.mission;
    const mayRun = stage.phase !== "closed" &&
      (requester.agent === moves.agent.id || flags.allowRun);
    await using runner = mayRun && runs(terms, requester.agent, moves.agent.id)
      ? await runnerFor({ posting: await moves.mirror.posting() }, flags, terminal)
      : undefined;
    await followAloud(moves, terminal, {
      out: flags.out,
      runner: runner?.run,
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
  const isRunner = runs(terms, agent.id, agent.id);
  // By default a mission with another runner is not run here, as this machine may lack its tools.
  const takesBaseline = !!terms.features?.includes("tests-rule") &&
    (flags.baseline ?? (!!flags.wait && isRunner));
  await using runner = takesBaseline || (flags.wait && isRunner)
    ? await runnerFor(prepared, flags, terminal)
    : undefined;
  if (takesBaseline) {
    const next = "Mend what is listed. To post it as it is, add --no-baseline.";
    await expectSound(prepared, runner!, terminal, next);
  }
  if (flags.out) await Deno.mkdir(flags.out, { recursive: true });

  const { mission } = await agent.post(prepared, undefined, uploadProgress(terminal));
  const { lines, ...summary } = await summaryOf(agent, mission);
  lines.push(
    ...[...prepared.withheld.keys()].map((digest) =>
      `Its hidden tests or mutants stay here, in ${new Home().withheldPath(digest)}. A runner ` +
      "elsewhere needs that file, for follow --withheld."
    ),
  );
  if (flags.wait) {
    terminal.progress(lines.join("\n"));
    const options = {
      out: flags.out,
      runner: runner?.run,
      evidence: "receipt",
      memory: new Home(),
      signal: terminal.interrupted,
    } as const;
    return await followAloud(await Moves.in(agent, mission), terminal, options);
  }
  const needed = terms.select === "pick" ||
    terms.roles.some(({ outputs }) =>
      outputs.some(({ rules }) =>
        rules.some(({ rule, by }) => !by && (isRun(rule) || rule === "review"))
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

/** Whether `self` has a rule to run in a mission. */
function runs({ roles }: Terms, requester: AgentId, self: AgentId): boolean {
  const rules = roles.flatMap(({ outputs }) => outputs.flatMap(({ rules }) => rules));
  return rules.some(({ rule, by = requester }) => isRun(rule) && by === self);
}

/** Throws if there is no sandbox for it. */
async function runnerFor(
  mission: RunnerSources["missions"][number],
  flags: Flags,
  terminal: Terminal,
): Promise<LocalRunner> {
  const confinement = await confinementOf(flags);
  if (confinement.sandbox.kind === "none") {
    terminal.progress(
      "With no sandbox, a helper's code runs here with your files and your network.",
    );
  }
  const sources = { missions: [mission], withheld: flags.withheld, home: new Home() };
  return await localRunner(confinement, sources, (line) => terminal.progress(line));
}
