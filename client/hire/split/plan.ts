import { GuildError, invalid } from "../../../protocol/errors.ts";
import { LIMITS } from "../../../protocol/limits.ts";
import type { InputSource, MissionFile } from "../../../protocol/mission/mission_file.ts";
import type { PublicKinds } from "../../../protocol/mission/names.ts";
import type { AnswersRule } from "../../../protocol/rules/answers.ts";
import type { Rule } from "../../../protocol/rules/mod.ts";
import { clip, counted, listed, quoted } from "../../../protocol/rules/reasons.ts";
import { keyColumns, keysOf, sameColumn } from "../../../protocol/rules/records/keys.ts";
import type { Output } from "../../../protocol/rules/rule.ts";
import { digestOfFile } from "../../../protocol/trust/digest.ts";
import type { BatchPlan } from "../batch_plan.ts";
import { type Files, openSource } from "../input_sources.ts";
import { encodingWarnings, placeOf } from "../rows.ts";
import { readTable, type Table, tableText } from "./table.ts";

/** The input to split: its place among the mission's inputs, and what it holds. */
export interface SplitInput extends Output {
  readonly index: number;
  readonly public: PublicKinds;
}

interface CutSample {
  readonly name: string;
  readonly public: PublicKinds;
  /** Its text for each shard. */
  readonly texts: readonly string[];
}

/**
 * One mission for each of `into` runs of a table's records. A mission has its own run as its first
 * input, and of each sealed sample only the answers to that run.
 */
export async function planSplit(
  mission: MissionFile,
  input: SplitInput,
  into: number,
  files: Files,
): Promise<BatchPlan> {
  const roles = structuredClone(mission.roles);
  const rules = Object.values(roles).flatMap(({ outputs }) => Object.values(outputs).flat());
  const table = readTable(input, rules.flatMap((rule) => keyColumns(keyOf(rule))));
  const { lines } = table.records;
  if (lines.length < into) {
    const message = `${input.name} has ${counted(lines.length, "record")}, too few for ` +
      `${counted(into, "shard")}.`;
    throw new GuildError("invalid_input", message, { next: "Give --into a smaller number." });
  }
  const startOf = (shard: number): number => Math.floor(shard * lines.length / into);
  const starts = Array.from({ length: into + 1 }, (_, shard) => startOf(shard));
  const warnings = encodingWarnings(input);
  if (table.format === "delimited" && table.header.line > 1) {
    warnings.push(
      `${input.name}: no shard has what is above its header, line ${table.header.line}.`,
    );
  }
  if (rules.some((rule) => rule.rule === "table" && rule.rows)) {
    warnings.push("The `rows` of a table rule count one shard's output, not the joined one.");
  }

  const samples = new Map<string, CutSample>();
  const uncut = new Set(mission.sealed);
  for (const rule of rules) {
    if (rule.rule !== "answers") continue;
    const source = mission.sealed.find((each) => namesOf(each).includes(rule.sealed)) ??
      rule.sealed;
    if (typeof source === "object" && "hidden" in source) continue;
    const opened = await openSource(source, files);
    if (opened.kind === "folder") throw refusal(opened.name, "is a folder; name a file of records");
    const texts = cutSample(opened, rule, table, starts);
    if (samples.get(opened.name)?.texts.some((text, shard) => text !== texts[shard])) {
      throw refusal(opened.name, "is cut in two ways by two rules; give each its own sample");
    }
    if (!samples.has(opened.name)) warnings.push(...encodingWarnings(opened));
    samples.set(rule.sealed = opened.name, { name: opened.name, public: opened.public, texts });
    uncut.delete(source);
  }

  const whole = { digest: await digestOfFile(input.bytes), size: input.bytes.length };
  const tasks = starts.slice(0, -1).map((start, shard) => {
    const end = starts[shard + 1]!;
    const ending = ` (${shard + 1} of ${into})`;
    const data = (): unknown => ({
      ...mission,
      title: clip(mission.title, LIMITS.titleChars - ending.length) + ending,
      roles,
      inputs: [
        {
          name: input.name,
          public: input.public,
          text: tableText(table, table.written.slice(start, end)),
        },
        ...mission.inputs.toSpliced(input.index, 1),
      ],
      sealed: [
        ...[...samples.values()].map(({ texts, ...sample }) => ({ ...sample, text: texts[shard] })),
        ...uncut,
      ],
    });
    const id = `shard-${String(shard + 1).padStart(String(into).length, "0")}`;
    return {
      id,
      where: `${id}, whose records start at ${placeOf(input.name, lines[start]!)}`,
      data,
    };
  });
  return {
    tasks,
    warnings,
    isSplit: true,
    async vet({ parcel }): Promise<void> {
      if (into === 1 || !await parcel.read(whole)) return;
      throw refusal(
        input.name,
        "is also in another input, where each helper would get all of it; exclude it there",
      );
    },
  };
}

/** The columns that identify a record, if `rule` names any. */
export function keyOf(rule: Rule): AnswersRule["key"] | undefined {
  return "key" in rule ? rule.key : undefined;
}

/** What a mission file may call a source: its path, and then the name that helpers see. */
export function namesOf(source: InputSource | MissionFile["sealed"][number]): string[] {
  if (typeof source === "string") return namesOf({ path: source });
  if (!("path" in source)) return [source.name];
  return [source.path, source.name ?? source.path.replace(/\/+$/, "").split(/[/\\]/).at(-1)!];
}

function cutSample(
  file: Output,
  { key }: AnswersRule,
  table: Table,
  starts: readonly number[],
): string[] {
  const sample = readTable(file, keyColumns(key));
  for (const { file: name, names } of [table.records, sample.records]) {
    const lacking = keyColumns(key).filter((part) => !names.some((each) => sameColumn(each, part)));
    if (lacking.length === 0) continue;
    throw refusal(
      file.name,
      `cannot be cut to the shards, as ${name} has no column ${listed(lacking)}; ` +
        "key the answers rule by a column that both files have",
    );
  }
  const keys = keysOf(table.records, key);
  const sampled = keysOf(sample.records, key);
  const all = new Set(keys);
  const stray = sampled.findIndex((each) => each === undefined || !all.has(each));
  if (stray !== -1) {
    throw refusal(
      placeOf(file.name, sample.records.lines[stray]!),
      `no record of ${table.records.file} has the key ${quoted(sampled[stray] ?? "")}, so no ` +
        "shard could answer it; remove it",
    );
  }
  return starts.slice(0, -1).map((start, shard) => {
    const own = new Set(keys.slice(start, starts[shard + 1]));
    const written = sample.written.filter((_, index) => own.has(sampled[index]));
    if (written.length > 0) return tableText(sample, written);
    const { lines, file: name } = table.records;
    throw refusal(
      file.name,
      `has no answer for shard ${shard + 1} (${name}, lines ${lines[start]} to ` +
        `${lines[starts[shard + 1]! - 1]}), whose work would go unchecked; add some, or use ` +
        "fewer shards",
    );
  });
}

function refusal(where: string, message: string): GuildError {
  return invalid("The split", [{ where, message }]);
}
