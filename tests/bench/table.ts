// How long the record rules take on large and on pathological files: deno run tests/bench/table.ts
import { covers } from "../../protocol/rules/covers.ts";
import { quotes } from "../../protocol/rules/quotes/rule.ts";
import type { RecomputedRule } from "../../protocol/rules/rule.ts";
import { table, type TableRule } from "../../protocol/rules/table/rule.ts";
import { text } from "../../protocol/rules/text/rule.ts";
import { bytesOf, fileOf } from "../support/rule_trial.ts";

const ROUNDS = 3;
const MIB_16 = 16 * 1024 * 1024;

const STATIONS: TableRule = {
  rule: "table",
  key: "id",
  columns: {
    id: { type: "integer", pattern: "^\\d+$" },
    name: { type: "string", max: 80 },
    opened: "date",
    height: { type: "number", min: 0, max: 5000 },
    staffed: "boolean",
  },
};

function stations(count: number): Record<string, string | number | boolean>[] {
  return Array.from({ length: count }, (_, id) => ({
    id,
    name: `Station ${id}, north`,
    opened: `${1850 + id % 170}-0${1 + id % 9}-1${id % 10}`,
    height: id % 4000 + 0.5,
    staffed: id % 3 === 0,
  }));
}

function csv(count: number): string {
  const rows = stations(count).map((row) => JSON.stringify(Object.values(row)).slice(1, -1));
  return ["id,name,opened,height,staffed", ...rows].join("\n");
}

/** Prints the median time of one check, and its code. */
async function measure<Rule extends { rule: string }>(
  label: string,
  kind: RecomputedRule<Rule>,
  rule: Rule,
  content: string,
  source = "",
): Promise<void> {
  const output = { name: "output", bytes: bytesOf(content) };
  const materials = new Map([["source", fileOf(bytesOf(source))]]);
  const timesMs: number[] = [];
  let code = "";
  for (let round = 0; round < ROUNDS; round++) {
    const startMs = performance.now();
    ({ code } = await kind.check(rule, output, materials));
    timesMs.push(performance.now() - startMs);
  }
  const medianMs = timesMs.sort((a, b) => a - b)[ROUNDS >> 1]!;
  console.log(`${label.padEnd(48)}${medianMs.toFixed(0).padStart(6)} ms  ${code}`);
}

for (const count of [10_000, 100_000, 1_000_000]) {
  await measure(`table, ${count} rows of CSV`, table, STATIONS, csv(count));
}
const many = stations(100_000);
await measure("table, 100000 records of JSON", table, STATIONS, JSON.stringify(many));
const lines = many.map((row) => JSON.stringify(row)).join("\n");
await measure("table, 100000 records of JSON Lines", table, STATIONS, lines);
await measure(
  "covers, 100000 keys",
  covers,
  { rule: "covers", source: "source", key: "id" },
  csv(100_000),
  csv(100_000),
);
await measure(
  "quotes, 100000 passages of a 16 MiB source",
  quotes,
  { rule: "quotes", source: "source", field: "name" },
  csv(100_000),
  csv(400_000).slice(0, MIB_16),
);

const line = "a".repeat(MIB_16);
await measure("table, one line of 16 MiB", table, STATIONS, line);
await measure("table, 16 MiB of empty lines", table, STATIONS, "\n".repeat(MIB_16));
await measure(
  "text, ^(a+)+b on one line of 16 MiB",
  text,
  { rule: "text", matches: ["^(a+)+b"] },
  line,
);
// Text with no period defeats the engine's cache of states; this size just fits the step budget.
const noise = Array.from(
  { length: 250_000 },
  (_, n) => (Math.imul(n, 0x9e3779b1) >>> 0).toString(2).slice(-20),
).join("");
await measure("text, a hard pattern at the step budget", text, {
  rule: "text",
  matches: ["[01]*1[01]{30}[^01]"],
}, noise);
