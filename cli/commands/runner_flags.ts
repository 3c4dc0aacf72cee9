import type { Command } from "commander";
import type { Prepared } from "../../client/hire/prepare.ts";
import { LIMITS } from "../../protocol/limits.ts";
import type { Posting } from "../../protocol/mission/posting_schema.ts";
import type { Terms } from "../../protocol/mission/terms.ts";
import { isRun } from "../../protocol/rules/kinds.ts";
import type { AgentId } from "../../protocol/trust/keys.ts";
import { type Digest, digestOfFile } from "../../protocol/trust/digest.ts";
import { readFile } from "../files/named_file.ts";
import { Home } from "../home/home.ts";
import { readIfThere } from "../home/stored.ts";
import { RunLogs } from "../logs/run_logs.ts";
import type { Terminal } from "../output/terminal.ts";
import { BaselineStore } from "../testing/baseline_store.ts";
import { checkBaseline, unsound } from "../work/baseline_check.ts";
import { LocalRunner } from "../work/runner.ts";
import { withToolchains } from "../work/toolchains.ts";
import { type Confinement, confinementOf, type SandboxFlags } from "./sandbox_flags.ts";
import { collect } from "./arguments.ts";

export interface WithheldFlag {
  readonly withheld?: string[];
}

export function withWithheldFlag(command: Command): Command {
  return command.option(
    "--withheld <file>",
    "packed hidden tests or mutants, from the home that posted the mission (repeatable)",
    collect,
  );
}

export interface RunnerSources extends WithheldFlag {
  /** The missions that it will run. One that was just prepared brings its own hidden tests. */
  readonly missions: readonly ({ posting: Posting } & Partial<Pick<Prepared, "withheld">>)[];
  /** Where hidden tests and baselines are kept. Without one, nothing is kept. */
  readonly home?: Home;
  readonly jobs?: number;
  /** Default: the logs of `home`. */
  readonly logs?: RunLogs;
  readonly isQuiet?: boolean;
}

/** A runner for missions that the user has chosen to run. */
export async function localRunner(
  confinement: Confinement,
  { missions, withheld: paths = [], home, jobs, logs, isQuiet }: RunnerSources,
  report: (line: string) => void,
): Promise<LocalRunner> {
  const packed = new Map<Digest, Uint8Array>(missions.flatMap((each) => [...each.withheld ?? []]));
  for (const path of paths) {
    const bytes = await readFile(path, 2 * LIMITS.fileBytes);
    packed.set(await digestOfFile(bytes), bytes);
  }
  const postings = missions.map(({ posting }) => posting);
  return new LocalRunner(
    {
      ...confinement,
      jobs,
      isQuiet,
      sandbox: withToolchains(confinement.sandbox, postings, report),
      baselines: home && new BaselineStore(home.baselinesFolder),
      withheld: async (digest) =>
        packed.get(digest) ?? (home && await readIfThere(home.withheldPath(digest))),
    },
    report,
    logs ?? (home && new RunLogs(home.logsFolder, report)),
  );
}

/** Throws unless the `tests` rules of a mission that is about to be posted are sound. */
export async function expectSound(
  prepared: Prepared,
  runner: LocalRunner,
  terminal: Terminal,
  next = "Mend what is listed, and try again.",
): Promise<void> {
  const options = { signal: terminal.interrupted, fresh: true, kinds: ["tests"] } as const;
  const { problems, lines } = await checkBaseline(prepared, runner, options);
  if (problems.length > 0) throw unsound(problems, next);
  for (const line of lines) terminal.progress(line);
}

/** Whether `self` has a rule to run in a mission. */
export function hasRuleToRun({ roles }: Terms, requester: AgentId, self: AgentId): boolean {
  const rules = roles.flatMap(({ outputs }) => outputs.flatMap(({ rules }) => rules));
  return rules.some(({ rule, by = requester }) => isRun(rule) && by === self);
}

/** What `post` runs here for a mission of `self`: its tests before posting, and any rule at all. */
export function runsOnPosting(
  terms: Terms,
  self: AgentId,
  { baseline, wait }: { baseline?: boolean; wait?: boolean },
): { takesBaseline: boolean; needsRunner: boolean } {
  const runsWhileWaiting = !!wait && hasRuleToRun(terms, self, self);
  // By default a mission with another runner is not run here, as this machine may lack its tools.
  const takesBaseline = !!terms.features?.includes("tests-rule") && (baseline ?? runsWhileWaiting);
  return { takesBaseline, needsRunner: takesBaseline || runsWhileWaiting };
}

/** Throws if there is no sandbox for it. */
export async function runnerFor(
  missions: RunnerSources["missions"],
  flags: SandboxFlags & WithheldFlag & { readonly jobs?: number },
  terminal: Terminal,
): Promise<LocalRunner> {
  const confinement = await confinementOf(flags);
  if (confinement.sandbox.kind === "none") {
    terminal.progress(
      "With no sandbox, a helper's code runs here with your files and your network.",
    );
  }
  const sources = { missions, withheld: flags.withheld, jobs: flags.jobs, home: new Home() };
  return await localRunner(confinement, sources, (line) => terminal.progress(line));
}
