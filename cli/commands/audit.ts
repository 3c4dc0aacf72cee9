import type { Command } from "commander";
import { auditLog } from "../../client/log_audit.ts";
import { witnessReceipt } from "../../client/log_witness.ts";
import { IF_RESTORED } from "../../client/rolled_back.ts";
import { declaredAt } from "../../client/settlement/declarations.ts";
import { GuildError, UPGRADE } from "../../protocol/errors.ts";
import { parse } from "../../protocol/parse.ts";
import { type Account, type Audit, audit, type Flaw } from "../../protocol/receipt/audit.ts";
import { dossierText, type Evidence } from "../../protocol/receipt/dossier.ts";
import { readDossier } from "../../protocol/receipt/read_dossier.ts";
import { receiptFileIn } from "../../protocol/receipt/receipt_file.ts";
import { AgentId, shortId } from "../../protocol/trust/keys.ts";
import { openLargeFile } from "../files/large_file.ts";
import { readFile, sizeOfFile } from "../files/named_file.ts";
import { agentFor } from "../hire/find_agent.ts";
import { Home } from "../home/home.ts";
import { receiptLines } from "../output/receipt_text.ts";
import type { Terminal } from "../output/terminal.ts";
import { rerun } from "../work/rerun.ts";
import { localRunner, type WithheldFlag, withWithheldFlag } from "./runner_flags.ts";
import { confinementOf, type SandboxFlags, withSandboxFlags } from "./sandbox_flags.ts";

/** A longer file is not looked at as a receipt. */
const RECEIPT_BYTES = 16 * 2 ** 20;
const SHOWN_RANKS = 10;

interface Flags extends SandboxFlags, WithheldFlag {
  rerun?: boolean;
  hallKey?: string;
  online?: boolean;
  log?: boolean;
}

export function auditCommands(program: Command, terminal: Terminal): void {
  program.command("export")
    .description("write a closed mission's dossier to standard output")
    .argument("<id>")
    .action(async (mission: string) => {
      const home = new Home();
      const { hall, info } = await agentFor(home, terminal, { mission });
      const receipt = await hall.query("mission.receipt", { mission });
      const warnings = await witnessReceipt(hall, info.key, home, mission, receipt);
      for (const line of warnings) terminal.progress(line);
      for await (const piece of dossierText(hall, mission)) terminal.print(piece);
    });

  withWithheldFlag(withSandboxFlags(
    program.command("audit")
      .description("check a dossier offline; exit 0 only if everything holds")
      .argument("[file]")
      .option("--hall-key <key>", "the did:key that the hall must have")
      .option("--online", "also ask each site of a settlement for its key")
      .option("--rerun", "also run its command and tests rules again, in the sandbox")
      .option("--log", "instead, read the hall's whole log and recompute its rankings"),
  ))
    .action(async (file: string | undefined, flags: Flags) => {
      const hallKey = parse(AgentId.optional(), flags.hallKey, "--hall-key");
      if ((file === undefined) === !flags.log || (flags.log && (flags.online || flags.rerun))) {
        throw new GuildError(
          "invalid_input",
          "Give a dossier, or --log without --online or --rerun.",
          {
            next: "See guildhall audit --help.",
          },
        );
      }
      await (file === undefined
        ? auditWholeLog(hallKey, terminal)
        : auditFile(file, hallKey, flags, terminal));
    });
}

async function auditFile(
  file: string,
  hallKey: AgentId | undefined,
  flags: Flags,
  terminal: Terminal,
): Promise<void> {
  const home = new Home();
  await using source = await openLargeFile(file);
  const result = await audit(source, {
    hallKey,
    keyAt: flags.online ? async (site) => (await declaredAt(site)).key : undefined,
    kept: home.keptForAudit,
  });
  const bytes = result.verdict === "fail" && await sizeOfFile(file) <= RECEIPT_BYTES &&
    await readFile(file);
  const mission = bytes && receiptFileIn(bytes)?.receipt.predicate.mission;
  if (mission) {
    throw new GuildError("invalid_input", `${file} is a receipt, and an audit needs the dossier.`, {
      where: file,
      next: "Audit the dossier.json that was saved beside it, or get one with: " +
        `guildhall export ${mission} > dossier.json`,
    });
  }
  if (flags.rerun && result.verdict === "pass") {
    return await auditAgain(await readDossier(source), result, flags, terminal);
  }
  if (flags.rerun) terminal.progress("Nothing was run again, as the audit itself does not pass.");
  terminal.answer(result, accountOf(result), result.verdict === "pass");
  if (result.verdict === "unsupported") terminal.exitCode = 2;
}

/** Adds to an audit that has passed what its attested rules give on this machine. */
async function auditAgain(
  evidence: Evidence,
  account: Account,
  flags: Flags,
  terminal: Terminal,
): Promise<void> {
  const reruns = await rerun(evidence, async (posting) => {
    const sources = { missions: [{ posting }], withheld: flags.withheld, home: new Home() };
    return await localRunner(
      await confinementOf(flags),
      sources,
      (line) => terminal.progress(line),
    );
  }, terminal.interrupted);
  const { fail = [], not_run: notRun = [] } = Object.groupBy(reruns, ({ status }) => status);
  const gaps = notRun.map(({ output, reasons }) =>
    `${output} could not be run again: ${reasons[0]}`
  );
  const message = "The runner passed this work, and run again here it fails.";
  const result: Audit = fail[0]
    ? { verdict: "fail", flaw: { code: "rerun_differs", where: fail[0].output, message } }
    : { ...account, verdict: gaps.length > 0 ? "incomplete" : "pass", gaps };
  terminal.answer({ ...result, reruns }, [
    ...accountOf(result),
    reruns.length > 0 ? "Run again:" : "No accepted work has a rule to run again.",
    ...reruns.flatMap(({ output, rule, status, shown, reasons, without }) => [
      `  ${output}, ${rule}: ${status.replace("_", " ")}${shown ? `: ${shown}` : ""}`,
      ...reasons.map((reason) => reason.replace(/^/gm, "    ")),
      ...without.map((what) => `    Its ${what} are not here, and stay the runner's word.`),
    ]),
  ], result.verdict === "pass");
}

async function auditWholeLog(hallKey: AgentId | undefined, terminal: Terminal): Promise<void> {
  const home = new Home();
  const { hall, info } = await home.agent(terminal);
  const result = await auditLog(hall, hallKey ?? info.key, home);
  const { flaw, size, rankings } = result;
  terminal.answer(
    result,
    flaw ? failure(flaw) : [
      `The log's ${size} receipt(s) verify, and the hall's rankings and profiles follow from them.`,
      ...rankings.slice(0, SHOWN_RANKS).map(({ agent, standing, points }) =>
        `  ${shortId(agent)}: standing ${standing}, points ${points}`
      ),
    ],
    !flaw,
  );
  if (result.verdict === "unsupported") terminal.exitCode = 2;
}

function failure({ code, where, message }: Flaw): string[] {
  if (code === "unsupported_version") {
    return ["The audit is UNSUPPORTED, which is neither a pass nor a failure.", message, UPGRADE];
  }
  const mayBeRestored = ["log_shrank", "log_forked", "event_dropped"].includes(code);
  return [`The audit FAILS at ${where} (${code}).`, message, ...mayBeRestored ? [IF_RESTORED] : []];
}

function accountOf(result: Audit): string[] {
  if ("flaw" in result) return failure(result.flaw);
  const { verdict, receipt, title, signers, recomputed, acknowledged, removals, logIndex } = result;
  const name = (agent: AgentId): string =>
    agent === receipt.predicate.hall ? "the hall" : shortId(agent);
  return [
    `${
      verdict === "pass" ? "The audit passes" : "The audit is INCOMPLETE, which is not a pass"
    }: "${title}"`,
    ...result.gaps.map((gap) => `  ${gap}`),
    ...receiptLines(receipt, name),
    "Signed:",
    ...signers.map(({ agent, signed }) => `  ${name(agent)}: ${signed.join(", ")}`),
    `Checked: ${receipt.predicate.events} events decided again, ${recomputed} verdicts recomputed, ` +
    `${acknowledged} of your acknowledgements, ${removals} removals, and entry ${logIndex} of the log.`,
    ...result.confirmedSites.map((site) => `${site} itself gives the key that the plan has.`),
    ...result.requestersWord.length > 0
      ? ["Still the requester's word, unless --online confirms it:"]
      : [],
    ...result.requestersWord.map((claim) => `  ${claim}`),
    "Still the hall's word:",
    ...result.hallsWord.map((claim) => `  ${claim}`),
  ];
}
