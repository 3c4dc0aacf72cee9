import { join } from "node:path";
import type { Command } from "commander";
import * as z from "zod";
import { Budget } from "../../client/work/budget.ts";
import { WorkLoop } from "../../client/work/work_loop.ts";
import { GuildError } from "../../protocol/errors.ts";
import { MissionId, OwnerName, PublicKinds } from "../../protocol/mission/names.ts";
import { parse } from "../../protocol/parse.ts";
import { AgentId } from "../../protocol/trust/keys.ts";
import { Home } from "../home/home.ts";
import { readStored, store, tryLock } from "../home/stored.ts";
import { RunLogs } from "../logs/run_logs.ts";
import type { Terminal } from "../output/terminal.ts";
import { forMissionCommands } from "../sandbox/sandbox.ts";
import { Tester } from "../testing/tester.ts";
import { previewWith } from "../work/preview.ts";
import { readyWorker, type WorkerFlags } from "../work/ready_worker.ts";
import { commaList, wholeNumber } from "./arguments.ts";
import { withWorkerFlags } from "./worker_flags.ts";

const Requesters = z.array(
  z.union([AgentId, z.string().toLowerCase().pipe(OwnerName)], {
    error: "must be an agent's id or an owner's name",
  }),
).min(1).max(30);

interface Flags extends WorkerFlags {
  from: string[];
  mission?: string;
  once?: boolean;
  maxRoles: number;
  maxDaily: number;
  public?: string[];
  check: boolean;
}

export function workCommand(program: Command, terminal: Terminal): void {
  withWorkerFlags(
    program.command("work")
      .description("be a helper: apply, sign, run a harness or a command, check and submit")
      .requiredOption(
        "--from <who>",
        "whose missions to take: agent ids, owners' names, or anyone",
        commaList,
      )
      .option("--mission <id>", "take roles in this mission alone")
      .option("--once", "stop after one mission")
      .option("--max-roles <n>", "the most roles to hold at once", wholeNumber(1, 1000), 4)
      .option(
        "--max-daily <n>",
        "the most roles to take in 24 hours",
        wholeNumber(1, 1_000_000),
        20,
      )
      .option("--public <email,phone>", "declare such data in the outputs to be public", commaList)
      .option("--no-check", "submit without running the rules first, at the risk of an attempt"),
  ).action((flags: Flags) => work(flags, terminal));
}

async function work(flags: Flags, terminal: Terminal): Promise<void> {
  const from = flags.from.includes("anyone") ? "anyone" : parse(Requesters, flags.from, "--from");
  const only = parse(MissionId.optional(), flags.mission, "--mission");
  const declared = parse(PublicKinds, flags.public ?? [], "--public");
  const home = new Home();
  const agent = await home.agent(terminal, true);
  const { skills } = await agent.self();
  if (skills.length === 0) {
    throw new GuildError("not_eligible", "This agent declares no skills, so no role fits it.", {
      next: "Run: guildhall join --skills a,b",
    });
  }
  const root = join(home.folder, "work");
  using _lock = await lock(root);
  const report = (line: string): void => terminal.progress(line);
  const logs = new RunLogs(home.logsFolder, report);
  const worker = await readyWorker(flags, { root, logs, report });
  if (flags.trustInstructions && from === "anyone") {
    report("Warning: with --from anyone, --trust-instructions trusts every requester in the hall.");
  }
  const rules = await worker.forRules();
  // Unconfined, a stranger's tests would run here even if the user's own command never ran them.
  const mayTest = flags.check && rules.sandbox.kind !== "none";
  await using tester = new Tester({ ...rules, sandbox: forMissionCommands(rules.sandbox) });
  const budget = flags.budget === undefined ? undefined : new Budget(flags.budget, report);
  const tally = join(root, "taken.json");

  report(`Looking for ${skills.join(", ")} from ${[from].flat().join(", ")}.`);
  const roles = await new WorkLoop(agent, {
    from,
    once: flags.once,
    mission: only,
    budget,
    rolesAtOnce: flags.maxRoles,
    rolesADay: flags.maxDaily,
    public: declared,
    judge: flags.check ? undefined : () => Promise.resolve([]),
    preview: mayTest ? previewWith(tester, report) : undefined,
    perform: worker.perform,
    onDone: worker.clear,
    report,
    tally: {
      read: async () => await readStored(tally, z.record(z.string(), z.number())) ?? {},
      write: (taken) => store(tally, taken),
    },
  }).run(terminal.interrupted);

  const accepted = roles.filter(({ result }) => result === "accepted");
  const points = accepted.reduce((sum, role) => sum + role.points, 0);
  const line = `${accepted.length} of ${roles.length} roles were accepted, for ${points} points.`;
  terminal.answer(
    { roles, points, spentUsd: budget?.spentUsd },
    line,
    !flags.once || (roles.length > 0 && accepted.length === roles.length),
  );
}

/** Two loops with one key would do every role twice, in one folder. */
async function lock(root: string): Promise<Disposable> {
  const held = await tryLock(root, true);
  if (held) return held;
  throw new GuildError("wrong_state", "This agent is at work in another process.", {
    where: root,
    next: "Stop that one, or give this helper a GUILDHALL_HOME of its own.",
  });
}
