import { join } from "node:path";
import type { Command } from "commander";
import { Moves } from "../../client/moves.ts";
import { prepare } from "../../client/hire/prepare.ts";
import { Budget } from "../../client/work/budget.ts";
import { WorkLoop } from "../../client/work/work_loop.ts";
import { GuildError } from "../../protocol/errors.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { MissionFile } from "../../protocol/mission/mission_file.ts";
import { parse } from "../../protocol/parse.ts";
import { explain } from "../../protocol/settlement/guarantee.ts";
import { readMission } from "../files/read_mission.ts";
import { NO_ANSWER } from "../hire/questions.ts";
import { followAloud } from "../output/following.ts";
import { defaultOut, saveOutputs } from "../output/save_outputs.ts";
import { uploadProgress } from "../output/upload_progress.ts";
import type { Terminal } from "../output/terminal.ts";
import { Home } from "../home/home.ts";
import { RunLogs } from "../logs/run_logs.ts";
import { throwawayHall } from "../home/throwaway_hall.ts";
import { previewWith } from "../work/preview.ts";
import { readyWorker, type WorkerFlags } from "../work/ready_worker.ts";
import { scratch } from "../work/scratch.ts";
import { OUT_HELP } from "./follow.ts";
import { expectSound, localRunner } from "./runner_flags.ts";
import { withWorkerFlags } from "./worker_flags.ts";
import type { ScanMode } from "../../protocol/safety/mode.ts";
import { askJoinedHall, scanOption } from "./scan_flag.ts";

/** One helper does every role, and nobody would come to replace it. */
const ALONE = { party: { min: 1 }, select: "first", helpers: "anyone", replacements: 0 } as const;

interface Flags extends WorkerFlags {
  out?: string;
  acceptReviews?: boolean;
  scan?: ScanMode;
}

export function tryCommand(program: Command, terminal: Terminal): void {
  withWorkerFlags(
    program.command("try")
      .description("run a mission with a throwaway hall, requester and helper")
      .argument("<file>", "the mission, in YAML or JSON")
      .option("--out <dir>", OUT_HELP)
      .option("--accept-reviews", "pass every review rule without asking")
      .addOption(scanOption()),
  ).action((file: string, flags: Flags) => tryMission(file, flags, terminal));
}

async function tryMission(file: string, flags: Flags, terminal: Terminal): Promise<void> {
  const { data, files } = await readMission(file, (line) => terminal.progress(line));
  const scan = flags.scan ?? (await askJoinedHall(terminal)).scan;
  const { warnings, terms: { roles, settlement: plan } } = await prepare(data, files, { scan });
  if (roles.length === 0) {
    throw new GuildError("invalid_input", "The mission has no role to try.", {
      next: "See its plan with guildhall check. To carry it out, post it and then settle it.",
    });
  }
  for (const warning of warnings) terminal.progress(warning);
  // A journal that vanishes with this process could not finish or unwind anything after a crash.
  const { settlement: _, ...mission } = { ...parse(MissionFile, data, "The mission"), ...ALONE };
  for (
    const rule of Object.values(mission.roles).flatMap(({ outputs }) =>
      Object.values(outputs).flat()
    )
  ) {
    if ("runner" in rule) delete rule.runner;
    if (rule.rule !== "review") continue;
    delete rule.by;
    if (flags.acceptReviews || Deno.stdin.isTerminal()) continue;
    throw new GuildError(
      "invalid_input",
      "The mission has a review rule, and there is no terminal to ask at.",
      {
        next: "Run it at a terminal, or add --accept-reviews.",
      },
    );
  }
  const prepared = await prepare(mission, files, { scan });
  const report = (line: string): void => terminal.progress(line);
  await using folder = await scratch();
  const logs = new RunLogs(new Home().logsFolder, report);
  const { perform, forRules } = await readyWorker(flags, { root: folder.path, logs, report });
  await using runner = await localRunner(await forRules(), { missions: [prepared], logs }, report);
  await expectSound(prepared, runner, terminal);
  const preview = previewWith(runner.tester, report);
  if (flags.out) await Deno.mkdir(flags.out, { recursive: true });

  await using hall = await throwawayHall("none", scan);
  const requester = await hall.enter("Requester");
  const helper = await hall.enter("Helper", prepared.posting.roles.flatMap(({ skills }) => skills));
  const posted = await requester.post(prepared, undefined, uploadProgress(terminal));
  const moves = await Moves.in(requester, posted.mission);
  const budget = flags.budget === undefined ? undefined : new Budget(flags.budget, report);
  const limits = { rolesAtOnce: LIMITS.roles, rolesADay: LIMITS.roles, budget };

  const ended = new AbortController();
  const signal = AbortSignal.any([terminal.interrupted, ended.signal]);
  const working = new WorkLoop(helper, { from: "anyone", ...limits, perform, preview }).run(signal)
    .catch((error) => ended.abort(error));
  try {
    await followAloud(moves, terminal, {
      out: flags.out,
      evidence: "dossier",
      leftOut: plan && {
        settlement: { outcome: "not_started", guarantee: plan.guarantee, steps: plan.steps },
        lines: ["Its settlement was NOT carried out: a try calls no action.", ...explain(plan)],
      },
      signal,
      // Nobody can mend a runner in the middle of a try, so it does not wait for that.
      runner: async (...given) => {
        const result = await runner.run(...given);
        if ("result" in result || signal.aborted) return result;
        throw new GuildError("invalid_input", `The rule cannot run: ${result.obstacle}`, {
          next: "Mend its setup, or show the sandbox what it needs with --share.",
        });
      },
      onDuty: ({ action, role }) =>
        action === "review" ? review(moves, role!, flags, terminal) : answer(moves, terminal),
    });
    ended.signal.throwIfAborted();
  } finally {
    ended.abort();
    await working;
  }
}

async function review(moves: Moves, name: string, flags: Flags, terminal: Terminal): Promise<void> {
  const role = moves.mirror.mission.roles.find(({ terms }) => terms.name === name)!;
  let changes: string | undefined = "";
  if (!flags.acceptReviews) {
    const paths = await saveOutputs(
      moves.mirror,
      role,
      join(flags.out ?? defaultOut(moves.mirror.id), "review"),
    );
    terminal.progress(`To review: ${Object.values(paths).join(", ")}`);
    changes = await terminal.ask("What should change? (Enter alone accepts it)");
  }
  if (changes === undefined) {
    throw new GuildError("invalid_input", "The review was not given.", { next: "Try again." });
  }
  await moves.review(name, role.submission!.id, changes || undefined);
}

async function answer(moves: Moves, terminal: Terminal): Promise<void> {
  const typed = Deno.stdin.isTerminal() ? await terminal.ask("Your answer:") : undefined;
  await moves.say(typed || NO_ANSWER);
}
