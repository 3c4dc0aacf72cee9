import { type Command, Option } from "commander";
import type { Agent } from "../../client/agent.ts";
import { batchNamesOf, noSuchBatch } from "../../client/hire/batch.ts";
import { type ReceiptQuery, recentReceipts } from "../../client/recent_receipts.ts";
import { inParallel } from "../../client/transport/in_parallel.ts";
import { GuildError, isRefusal } from "../../protocol/errors.ts";
import type { Receipt } from "../../protocol/receipt/receipt.ts";
import { StatsBy, statsOf } from "../../protocol/receipt/stats.ts";
import { AgentId } from "../../protocol/trust/keys.ts";
import { ownHallAgent } from "../hire/find_agent.ts";
import { Home } from "../home/home.ts";
import { Names } from "../output/names.ts";
import { COST_NOTE, statsCsv, statsLines } from "../output/stats_text.ts";
import type { Terminal } from "../output/terminal.ts";
import { wholeNumber } from "./arguments.ts";

const RECEIPTS = { usual: 2000, most: 20_000 };
const NAMES_AT_ONCE = 8;

interface Flags extends ReceiptQuery {
  readonly by: StatsBy;
  readonly csv?: boolean;
}

const OWN_HALL = "hire's own hall";

export function statsCommand(program: Command, terminal: Terminal): void {
  program.command("stats")
    .description("show first-try pass rate, median time and cost per accepted role, from receipts")
    .addOption(
      new Option("--by <what>", "what a row is").choices(StatsBy.options).default("helper"),
    )
    .option("--mine", "only missions that this agent posted or worked on")
    .option("--batch <name>", "only one of this agent's batches")
    .option(
      "--limit <n>",
      `how many of each hall's newest receipts to read, up to ${RECEIPTS.most}`,
      wholeNumber(1, RECEIPTS.most),
      RECEIPTS.usual,
    )
    .option("--csv", "print a table for a spreadsheet")
    .action(async ({ by, csv, ...query }: Flags) => {
      if (csv && terminal.json) {
        throw new GuildError("invalid_input", "--csv and --json are two forms of the one answer.", {
          next: "Give one of them.",
        });
      }
      const home = new Home();
      const names = new Names();
      const aliases = new Map<string, string>();
      const receipts: Receipt[] = [];
      const notes: string[] = [];
      const halls = [];
      for (const { called, agent } of await hallsOf(home, terminal, query.batch, notes)) {
        const { receipts: read, more, tooNew } = await recentReceipts(agent, home, query);
        receipts.push(...read);
        halls.push({ hall: agent.info.key, name: called, receipts: read.length, more, tooNew });
        notes.push(`Receipts from ${called}, each verified against its log: ${read.length}.`);
        if (more) notes.push("Older ones are left out. Raise --limit, or give --mine or --batch.");
        if (tooNew > 0) notes.push(`Left out, as they need a newer Guildhall: ${tooNew}.`);
        const helpers = by === "helper" ? statsOf(read, by).rows : [];
        await inParallel(helpers, NAMES_AT_ONCE, async ({ key }) => {
          const id = key as AgentId;
          if (called !== OWN_HALL) return await names.learn(agent.hall, id);
          // Each batch has keys of its own there, and the user chose the names.
          aliases.set(id, (await agent.hall.query("agent.get", { agent: id })).name);
        });
      }

      const { rows: unnamed, total } = statsOf(receipts, by, aliases);
      const rows = unnamed.map((row) => ({
        name: by === "helper" && AgentId.safeParse(row.key).success
          ? names.of(row.key as AgentId)
          : row.key ?? "not reported",
        ...row,
      }));
      if (csv) {
        terminal.progress([...notes, COST_NOTE].join("\n"));
        return terminal.print(statsCsv(by, rows));
      }
      terminal.answer({ by, rows, total, halls, notes: [...notes, COST_NOTE] }, [
        ...rows.length > 0 ? statsLines(by, rows, total) : ["No helper's role has ended yet."],
        ...notes,
      ]);
    });
}

/** `hire`'s own hall and the joined one, or with `batch` those that have it. */
async function hallsOf(
  home: Home,
  terminal: Terminal,
  batch: string | undefined,
  notes: string[],
): Promise<{ called: string; agent: Agent }[]> {
  const own = await ownHallAgent(home);
  const halls = own ? [{ called: OWN_HALL, agent: own }] : [];
  if (!own || await home.halls()) {
    try {
      halls.push({ agent: await home.agent(terminal), called: await home.currentHall() });
    } catch (error) {
      if (!own || !isRefusal(error, "unreachable")) throw error;
      notes.push(`The joined hall is left out. ${error.message}`);
    }
  }
  if (batch === undefined) return halls;
  const batches = await Promise.all(halls.map(({ agent }) => batchNamesOf(agent)));
  if (!batches.flat().includes(batch)) throw noSuchBatch(batch, batches.flat());
  return halls.filter((_, index) => batches[index]!.includes(batch));
}
