import type { Command } from "commander";
import { outputWarnings } from "../../client/hire/encoding_warnings.ts";
import { refuseUnusedSamples, withWeaknesses } from "../../client/hire/weaknesses/mod.ts";
import type { Prepared } from "../../client/hire/prepare.ts";
import { dryRun } from "../../client/work/dry_run.ts";
import { invalid } from "../../protocol/errors.ts";
import type { Judgement } from "../../protocol/mission/judge.ts";
import { PublicKinds } from "../../protocol/mission/names.ts";
import { inheritedPublic } from "../../protocol/mission/terms.ts";
import { parse, quote } from "../../protocol/parse.ts";
import { explain } from "../../protocol/settlement/guarantee.ts";
import { formatDuration } from "../../protocol/text/duration.ts";
import { suggest } from "../../protocol/text/suggest.ts";
import { cloningAdvice } from "../files/git_source.ts";
import { readFile } from "../files/named_file.ts";
import { prepareFile } from "../files/read_mission.ts";
import { Home } from "../home/home.ts";
import { publishedLines } from "../output/published_text.ts";
import type { Terminal } from "../output/terminal.ts";
import { type BaselineReport, checkBaseline } from "../work/baseline_check.ts";
import { commaList, pairs } from "./arguments.ts";
import type { ScanMode } from "../../protocol/safety/mode.ts";
import { localRunner } from "./runner_flags.ts";
import { confinementOf, type SandboxFlags, withSandboxFlags } from "./sandbox_flags.ts";
import { askJoinedHall, scanOption } from "./scan_flag.ts";

interface Flags extends SandboxFlags {
  public?: string[];
  scan?: ScanMode;
  baseline?: boolean;
}

export function checkCommand(program: Command, terminal: Terminal): void {
  withSandboxFlags(
    program.command("check")
      .description("with no hall: validate a mission, and run its recomputed rules on some outputs")
      .argument("<file>", "the mission, in YAML or JSON")
      .argument("[outputs...]", "each as NAME=PATH")
      .option("--public <email,phone>", "declare such data in the outputs to be public", commaList)
      .option(
        "--baseline",
        "also run its tests and commands before any work; exit 1 if it is unsound",
      )
      .addOption(scanOption()),
  )
    .action(
      async (file: string, given: string[], flags: Flags) => {
        const scan = flags.scan ?? (await askJoinedHall(terminal)).scan;
        let prepared = await prepareFile(file, { scan });
        // Whoever checks a delivery has no use for advice on the rules.
        if (given.length > 0) refuseUnusedSamples(prepared);
        else prepared = await withWeaknesses(prepared);
        for (const line of publishedLines(prepared)) terminal.progress(line);
        const { posting, terms, parcel, published } = prepared;
        const names = posting.roles.flatMap(({ outputs }) => outputs.map(({ name }) => name));
        const declared = inheritedPublic(
          posting,
          parse(PublicKinds, flags.public ?? [], "--public"),
        );
        const outputs = [];
        for (const [name, path] of pairs(given, "NAME=PATH")) {
          if (!names.includes(name)) {
            throw invalid("The command line", [{
              where: quote(name),
              message: `is no output of the mission; ${suggest(name, names)}`,
            }]);
          }
          outputs.push({ name, bytes: await readFile(path), public: declared });
        }
        const misread = outputWarnings(posting, outputs);
        for (const line of misread) terminal.progress(line);
        const cloning = posting.inputs.filter((input) => input.kind === "git").map(cloningAdvice);
        for (const line of cloning) terminal.progress(line);
        const warnings = [...prepared.warnings, ...misread, ...cloning];
        const results = await dryRun(
          { posting, read: parcel.read, delivered: new Map(), scan },
          outputs,
        );

        const roles = posting.roles.map(({ name, skills, points, after, outputs }) => (
          { name, skills, points, after, outputs: outputs.map((output) => output.name) }
        ));
        const outline = roles.map(({ name, skills, points, outputs }) =>
          `  ${name} (${skills.join(", ")}): ${outputs.join(", ")} in ${
            formatDuration(posting.time.workMs)
          }, for ${points} points`
        );
        const settlement = terms.settlement &&
          { ...terms.settlement, explanation: explain(terms.settlement) };
        const baseline = flags.baseline ? await baselineOf(prepared, flags, terminal) : undefined;
        const problems = baseline?.problems ?? [];
        const passed = !results.some(({ status }) => status === "fail") && problems.length === 0;
        const summary = problems.length > 0
          ? [
            `"${posting.title}" is unsound:`,
            ...problems.map(({ where, message }) => `  ${where}: ${message}`),
          ]
          : results.length > 0
          ? []
          : [`"${posting.title}" is valid.`, ...outline, ...settlement?.explanation ?? []];
        terminal.answer(
          {
            valid: true,
            passed,
            title: posting.title,
            roles,
            published,
            waivers: posting.scan?.allow ?? [],
            settlement,
            results,
            warnings,
            baseline: baseline && { sound: problems.length === 0, rules: baseline.rules, problems },
          },
          [...summary, ...baseline?.lines ?? [], ...results.flatMap(resultLines)],
          passed,
        );
      },
    );
}

async function baselineOf(
  prepared: Prepared,
  flags: Flags,
  terminal: Terminal,
): Promise<BaselineReport> {
  const sources = { missions: [prepared], home: new Home() };
  const report = (line: string): void => terminal.progress(line);
  await using runner = await localRunner(await confinementOf(flags), sources, report);
  const kinds = ["tests", "command"] as const;
  return await checkBaseline(prepared, runner, {
    signal: terminal.interrupted,
    fresh: true,
    kinds,
  });
}

function resultLines({ output, rule, status, code, reasons }: Judgement): string[] {
  const verdict = status === "pass" ? status : `${status} (${code})`;
  return [`${output}, ${rule}: ${verdict}`, ...reasons.map(({ message }) => `  ${message}`)];
}
