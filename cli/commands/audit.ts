import type { Command } from "commander";
import { GuildError } from "../../protocol/errors.ts";
import { parse, parseJson } from "../../protocol/parse.ts";
import { type Audit, audit } from "../../protocol/receipt/audit.ts";
import { dossierText } from "../../protocol/receipt/dossier.ts";
import { AgentId, shortId } from "../../protocol/trust/keys.ts";
import { readFile } from "../disk_files.ts";
import { Home } from "../home.ts";
import { receiptLines } from "../receipt_text.ts";
import type { Terminal } from "../terminal.ts";

/** A dossier is parsed as one string, and V8 makes none longer. */
const DOSSIER_BYTES = 500 * 2 ** 20;

export function auditCommands(program: Command, terminal: Terminal): void {
  program.command("export")
    .description("write a closed mission's dossier to standard output")
    .argument("<id>")
    .action(async (id: string) => {
      const { hall } = await new Home().agent(terminal);
      for await (const piece of dossierText(hall, id)) terminal.print(piece);
    });

  program.command("audit")
    .description("check a dossier offline; exit 0 only if everything holds")
    .argument("<file>")
    .option("--hall-key <key>", "the did:key that the hall must have")
    .action(async (file: string, flags: { hallKey?: string }) => {
      const hallKey = parse(AgentId.optional(), flags.hallKey, "--hall-key");
      const result = await auditBytes(await readFile(file, DOSSIER_BYTES), hallKey);
      terminal.answer(result, accountOf(result), result.verdict === "pass");
    });
}

async function auditBytes(bytes: Uint8Array, hallKey: AgentId | undefined): Promise<Audit> {
  let data: unknown;
  try {
    data = parseJson(bytes, "The dossier");
  } catch (error) {
    if (!(error instanceof GuildError)) throw error;
    return {
      verdict: "fail",
      flaw: { code: error.code, where: "dossier", message: error.message },
    };
  }
  return await audit(data, { hallKey });
}

function accountOf(result: Audit): string[] {
  if (result.verdict === "fail") {
    const { code, where, message } = result.flaw;
    return [`The audit FAILS at ${where} (${code}).`, message];
  }
  const { receipt, title, recomputed, pinned } = result;
  return [
    `The audit passes: "${title}"`,
    ...receiptLines(receipt, shortId),
    `${receipt.predicate.events} events were verified and decided again, and ${recomputed} verdicts recomputed.`,
    `Still the hall's word: clock times, silence and standing${
      pinned ? "" : `, and that its key is ${receipt.predicate.hall} (pin it with --hall-key)`
    }.`,
  ];
}
