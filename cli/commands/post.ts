import { type Command, Option } from "commander";
import type { Agent } from "../../client/agent.ts";
import type { HttpHall } from "../../client/transport/http_hall.ts";
import { Moves } from "../../client/moves.ts";
import { prepare } from "../../client/hire/prepare.ts";
import { withWeaknesses } from "../../client/hire/weaknesses/mod.ts";
import { GuildError } from "../../protocol/errors.ts";
import { LIMITS } from "../../protocol/limits.ts";
import type { MissionId } from "../../protocol/mission/names.ts";
import { isRun } from "../../protocol/rules/kinds.ts";
import { overridden, readMission } from "../files/read_mission.ts";
import { followAloud } from "../output/following.ts";
import { Home } from "../home/home.ts";
import { publishedLines, readersOf } from "../output/published_text.ts";
import { JOBS_HELP, OUT_HELP } from "./follow.ts";
import { type BatchFlags, postBatch } from "./post_batch.ts";
import { expectSound, runnerFor, runsOnPosting } from "./runner_flags.ts";
import { jobCount, wholeNumber } from "./arguments.ts";
import { withSandboxFlags } from "./sandbox_flags.ts";
import { uploadProgress } from "../output/upload_progress.ts";
import type { Terminal } from "../output/terminal.ts";
import { askJoinedHall } from "./scan_flag.ts";

/** How long to wait to hear how the hall scans. The post itself reports a hall that is away. */
const HALL_WAIT_MS = 30_000;

export function postCommand(program: Command, terminal: Terminal): void {
  withSandboxFlags(
    program.command("post")
      .description("post a mission; without --wait, presign any pact that keeps its terms")
      .argument("<file>", "the mission, in YAML or JSON")
      .option("--wait", "follow it to the end")
      .option("--baseline", "first run its tests, and refuse it if unsound (default with --wait)")
      .option("--no-baseline", "post it without that")
      .option("--out <dir>", OUT_HELP)
      .option("--each <rows>", "post one mission a row of this table, filling in each {{column}}")
      .addOption(
        new Option("--split <input>", "post one mission a shard of this input").conflicts("each"),
      )
      .option("--into <n>", "how many shards", wholeNumber(1, LIMITS.batchTasks))
      .option("--name <batch>", "the batch's name (default: the same for the same command)")
      .option("--jobs <n>", JOBS_HELP, jobCount),
  ).action((file: string, flags: BatchFlags) => post(file, flags, terminal));
}

async function post(file: string, flags: BatchFlags, terminal: Terminal): Promise<void> {
  if (flags.out && !flags.wait) {
    throw new GuildError("invalid_input", "--out needs --wait.", {
      next: "Add --wait, or give --out to follow later.",
    });
  }
  if ((flags.split === undefined) !== (flags.into === undefined)) {
    throw new GuildError("invalid_input", "--split and --into go together.", {
      next: "Give both, as in: --split rows.csv --into 8",
    });
  }
  const isBatch = (flags.each ?? flags.split) !== undefined;
  if (flags.name !== undefined && !isBatch) {
    throw new GuildError("invalid_input", "--name names a batch.", {
      next: "Add --each or --split, or leave it out.",
    });
  }
  const { data, files } = await readMission(file, (line) => terminal.progress(line));
  const { scan, known } = await askJoinedHall(terminal, HALL_WAIT_MS);
  if (isBatch) return await postBatch({ path: file, data, files, scan, known }, flags, terminal);
  const prepared = await prepare(flags.wait ? data : overridden(data, { presign: true }), files, {
    scan,
  }).then(withWeaknesses);
  for (const line of publishedLines(prepared)) terminal.progress(line);
  const { terms } = prepared;
  const agent = await new Home().agent(terminal, flags.wait, known);
  // What would stop the wait is found out now, while nothing is posted.
  const { takesBaseline, needsRunner } = runsOnPosting(terms, agent.id, flags);
  await using runner = needsRunner ? await runnerFor([prepared], flags, terminal) : undefined;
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
  const readers = readersOf(agent.info, hall);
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
