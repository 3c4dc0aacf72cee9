import * as z from "zod";
import { failUnreadable, readText } from "../file_text.ts";
import { RULE_LIMITS } from "../limits.ts";
import { newSides } from "./new_side.ts";
import { PassageFinder } from "./passages.ts";
import { fail, Findings, quoted, reason } from "../reasons.ts";
import { columnNameSchema, sameColumn } from "../records/keys.ts";
import { readRecords } from "../records/read.ts";
import { placeOf, type Records, textOf } from "../records/records.ts";
import type { Material, RecomputedRule, RuleFault } from "../rule.ts";
import { awaitPatch, awaitSource, failSource, materialNameSchema, vetSource } from "../source.ts";
import { collapseSpace, replaceEach, trimSpace } from "../spelling.ts";

export const quotesSchema = z.strictObject({
  rule: z.literal("quotes"),
  source: materialNameSchema.describe("The file or folder that is quoted."),
  field: columnNameSchema.describe("The column that holds each record's passage."),
  file: columnNameSchema.optional()
    .describe("With a folder: the column that holds the path of the file that is quoted."),
}).describe("Each record quotes the source word for word. An output with no records passes.");

export type QuotesRule = z.infer<typeof quotesSchema>;

const CODES = ["missing_value", "wrong_type", "unknown_file", "quote_not_found"] as const;
type QuoteFindings = Findings<typeof CODES[number]>;
type Folder = Extract<Material, { kind: "folder" }>;

/** Passages by the index of their record. */
type Passages = Map<number, string>;

/** `readingsOf` gives the texts of a source file in which a passage may lie. */
const quotesIn = (readingsOf: (text: string) => Iterable<string>): RecomputedRule<QuotesRule> => ({
  schema: quotesSchema,

  async vet(rule, outputName, materials) {
    const faults = vetSource(rule.source, outputName, materials, ["file", "folder", "awaited"]);
    const material = materials.get(rule.source);
    if (faults.length > 0 || material === undefined) return faults;
    const refuse = (field: string, message: string): RuleFault[] => [{ path: [field], message }];
    if (rule.file !== undefined && material.kind !== "folder") {
      return refuse("file", `${quoted(rule.source)} is one file, not a folder; remove this field`);
    }
    if (rule.file !== undefined && sameColumn(rule.file, rule.field)) {
      return refuse("file", "this column holds the passage; name the one that holds the path");
    }
    if (material.kind === "file") {
      const read = readText({ name: rule.source, bytes: await material.read() });
      return read.ok ? [] : refuse("source", read.reason.message);
    }
    if (material.kind !== "folder") return [];
    for (const path of material.paths) if (await textIn(material, path) !== undefined) return [];
    return refuse("source", `${quoted(rule.source)} holds no text file; name a folder that does`);
  },

  async check(rule, output, materials) {
    const required = rule.file === undefined ? [rule.field] : [rule.field, rule.file];
    const reading = readRecords(output, { required });
    if (!reading.ok) return failUnreadable(reading);
    const { records } = reading;
    const material = materials.get(rule.source);
    if (material?.kind !== "file" && material?.kind !== "folder") {
      return awaitSource(rule.source, materials);
    }
    if (material.lacks) return awaitPatch(rule.source, material.lacks);

    const findings: QuoteFindings = new Findings(CODES);
    const passages = passagesOf(records, rule.field, findings);
    const chars = [...new Set(passages.values())].reduce((sum, { length }) => sum + length, 0);
    if (chars > RULE_LIMITS.quotedChars) {
      const problem =
        `the passages add up to over ${RULE_LIMITS.quotedChars} characters; quote less`;
      return fail("too_large", { file: output.name, field: rule.field }, problem);
    }
    const look = async (group: Passages, where: string, texts: Texts): Promise<void> => {
      if (group.size === 0) return;
      const finder = new PassageFinder(new Set(group.values()));
      for await (const text of texts) {
        for (const reading of readingsOf(text)) finder.search(collapseSpace(reading));
      }
      for (const [index, passage] of group) {
        const matched = finder.matchedLength(passage);
        if (matched === passage.length) continue;
        findings.add("quote_not_found", () =>
          reason(
            {
              ...placeOf(records, index, rule.field),
              expected: `a passage of ${where}`,
              found: passage,
            },
            `${quoted(passage)} is not in ${quoted(where)}; ${advice(passage, matched)}`,
          ));
      }
    };

    if (material.kind === "file") {
      const read = readText({ name: rule.source, bytes: await material.read() });
      if (!read.ok) return failSource(read.reason);
      await look(passages, rule.source, [read.text]);
    } else if (rule.file === undefined) {
      await look(passages, rule.source, textsIn(material, material.paths));
    } else {
      const groups = byFile(passages, records, rule.file, rule.source, material, findings);
      for (const [path, group] of groups) await look(group, path, textsIn(material, [path]));
    }
    return findings.result();
  },
});

/** Passes when each record's field is a passage of the source, white space aside. */
export const quotes = quotesIn((text) => [text]);
/** A passage may also be of what a diff's hunk leaves. */
export const quotesVersion2 = quotesIn(function* (text) {
  yield text;
  yield* newSides(text);
});

type Texts = Iterable<string> | AsyncIterable<string>;

async function textIn(folder: Folder, path: string): Promise<string | undefined> {
  const read = readText({ name: path, bytes: await folder.read(path) });
  return read.ok ? read.text : undefined;
}

/** The text files among `paths`, one at a time, so that a folder is never all in memory. */
async function* textsIn(folder: Folder, paths: Iterable<string>): AsyncIterable<string> {
  for (const path of paths) {
    const text = await textIn(folder, path);
    if (text !== undefined) yield text;
  }
}

function passagesOf(records: Records, field: string, findings: QuoteFindings): Passages {
  const passages: Passages = new Map();
  records.column(field).forEach((cell, index) => {
    const passage = trimSpace(collapseSpace(textOf(cell)));
    const nested = typeof cell === "object" && (cell.kind === "array" || cell.kind === "object");
    if (passage !== "" && !nested) return void passages.set(index, passage);
    findings.add(nested ? "wrong_type" : "missing_value", () =>
      reason(
        { ...placeOf(records, index, field), expected: "a passage", found: passage },
        `expected one passage of the source, found ${nested ? `a JSON ${cell.kind}` : "no value"}`,
      ));
  });
  return passages;
}

/** The passages, by the path in `folder` that each record names in `column`. */
function byFile(
  passages: Passages,
  records: Records,
  column: string,
  source: string,
  folder: Folder,
  findings: QuoteFindings,
): Map<string, Passages> {
  const groups = new Map<string, Passages>();
  const cells = records.column(column);
  for (const [index, passage] of passages) {
    const found = trimSpace(textOf(cells[index]));
    const written = replaceEach(found, "\\", "/").replace(/^\.\//, "");
    // A helper sees the folder as inputs/NAME, and may well write the path from there.
    const path = ["", `${source}/`, `inputs/${source}/`]
      .filter((prefix) => written.startsWith(prefix))
      .map((prefix) => written.slice(prefix.length))
      .find((path) => folder.paths.has(path));
    if (path !== undefined) {
      groups.set(path, (groups.get(path) ?? new Map<number, string>()).set(index, passage));
      continue;
    }
    findings.add(found === "" ? "missing_value" : "unknown_file", () => {
      const near = [...folder.paths].find((path) => path.endsWith(`/${written}`));
      return reason(
        { ...placeOf(records, index, column), expected: `a path in ${source}`, found },
        `${quoted(source)} has no file ${quoted(found)}; ` +
          (near === undefined
            ? "give the path from the top of that folder"
            : `did you mean ${quoted(near)}?`),
      );
    });
  }
  return groups;
}

function advice(passage: string, matched: number): string {
  // Any text holds a passage's first few letters by chance.
  if (matched < 8) return "copy the passage exactly, with no changes or ellipses";
  const agreed = passage.slice(Math.max(0, matched - 30), matched);
  const rest = passage.slice(matched, matched + 30);
  return `it agrees as far as ${quoted(agreed)}, but not from ${quoted(rest)} on; copy it exactly`;
}
