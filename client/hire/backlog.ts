import * as z from "zod";
import { GuildError, type Problem, withWarnings } from "../../protocol/errors.ts";
import { readText } from "../../protocol/rules/file_text.ts";
import { counted, listed, quoted } from "../../protocol/rules/reasons.ts";
import { sameColumn } from "../../protocol/rules/records/keys.ts";
import { readRecords } from "../../protocol/rules/records/read.ts";
import { textOf } from "../../protocol/rules/records/records.ts";
import type { Output } from "../../protocol/rules/rule.ts";
import { closest } from "../../protocol/text/suggest.ts";
import {
  encodingWarnings,
  expectFewEnough,
  expectRecords,
  expectSoundRows,
  idFromText,
  placeOf,
  unreadableFile,
} from "./rows.ts";
import { hasListItem, readTaskList } from "./task_list.ts";

/** One task. Each optional field overrides the flag of its name. */
export interface BacklogTask {
  id: string;
  task: string;
  test?: string;
  fix?: string[];
  hidden?: string;
  allow?: string[];
}

export interface Backlog {
  tasks: BacklogTask[];
  warnings: string[];
}

interface Found {
  /** A row's id is empty if it was given none. */
  readonly rows: (BacklogTask & { readonly line: number })[];
  readonly problems: Problem[];
  readonly warnings: string[];
}

const OVERRIDES = ["test", "fix", "hidden", "allow"];
const ISSUE_COLUMNS = ["number", "title", "body"];
const ID_PREFIX = /^id: *(\S+?)[:,]?(?:\s+|$)/i;
const Names = z.array(z.string().min(1));

/**
 * The tasks in a table, a Markdown list or the JSON of `gh issue list`. Throws one refusal that
 * names the line of every faulty task.
 */
export function readBacklog(file: Output): Backlog {
  const read = readText(file);
  if (!read.ok) throw unreadableFile(file, read);
  const isList = /\.(md|markdown)$/i.test(file.name) ||
    (!/\.(csv|tsv|tab|json|jsonl|ndjson)$/i.test(file.name) && hasListItem(read.text) &&
      !readRecords(file, { required: ["task"] }).ok);
  const found = isList ? fromList(file.name, read.text.replace(/^\ufeff+/, "")) : fromTable(file);
  const warnings = [...encodingWarnings(file), ...found.warnings];
  try {
    expectFewEnough(file.name, found.rows.map(({ line }) => line));
    const rows = found.rows.filter(({ task }) => task !== "")
      .map((row) => ({ ...row, id: row.id || idFromText(row.task) }));
    const empty = found.rows.filter(({ task }) => task === "").map(({ line }) => (
      { where: placeOf(file.name, line), message: "the task is empty; write it, or remove it" }
    ));
    expectSoundRows(file.name, rows, [...empty, ...found.problems]);
    if (rows.length > 0) return { tasks: rows.map(({ line: _, ...task }) => task), warnings };
    throw new GuildError("invalid_input", `${file.name} has no task to do.`, {
      where: file.name,
      next: isList ? 'Write each task as "- [ ] what to do".' : "Add a row for each task.",
    });
  } catch (error) {
    throw withWarnings(error, warnings);
  }
}

function fromList(file: string, text: string): Found {
  const { items, strayLines } = readTaskList(text);
  const open = items.filter(({ ticked }) => !ticked);
  const warnings = [];
  if (open.length < items.length) {
    warnings.push(`${file}: skipped ${counted(items.length - open.length, "ticked item")}.`);
  }
  if (strayLines.length > 0) {
    warnings.push(
      `${file}: no helper is told the ${counted(strayLines.length, "line")} outside its list, ` +
        `from line ${strayLines[0]} on. Indent a line to make it part of the task above.`,
    );
  }
  const rows = open.map(({ line, text }) => (
    { line, id: ID_PREFIX.exec(text)?.[1] ?? "", task: text.replace(ID_PREFIX, "") }
  ));
  return { rows, problems: [], warnings };
}

function fromTable(file: Output): Found {
  const issues = readRecords(file, {
    required: ["title"],
    optional: ["id", "task", ...ISSUE_COLUMNS, ...OVERRIDES],
  });
  const has = (name: string): boolean =>
    issues.ok && issues.records.names.some((each) => sameColumn(each, name));
  const isIssues = has("title") && !has("task");
  const idColumn = isIssues && has("number") ? "number" : "id";
  const taskColumns = isIssues ? ["title", "body"] : ["task"];
  const known = [idColumn, ...taskColumns, ...OVERRIDES];
  const records = expectRecords(file, { required: [taskColumns[0]!], optional: known });
  const problems: Problem[] = [];

  const rows = records.lines.map((line, index) => {
    const refuse = (message: string): undefined =>
      void problems.push({ where: placeOf(file.name, line), message });
    const one = (column: string): string => {
      const cell = records.column(column)[index];
      if (typeof cell === "object" && cell.kind !== "number") {
        refuse(`${column} must be text, not ${quoted(cell.text)}`);
      }
      const text = textOf(cell).trim();
      if (text.includes("\0")) refuse(`${column} holds a NUL character; remove it`);
      // Some tools write every number with a point.
      return typeof cell === "object" ? text.replace(/\.0+$/, "") : text;
    };
    const several = (column: string): string[] | undefined => {
      const cell = records.column(column)[index];
      const text = textOf(cell).trim();
      if (text === "") return undefined;
      const isJson = typeof cell === "object" ? cell.kind !== "number" : /^\[\s*["“'\]]/.test(text);
      const names = isJson
        ? jsonNames(text)
        : text.split(/[\n;]/).map((name) => name.trim()).filter((name) => name !== "");
      return names && (isJson || names.length > 0)
        ? names
        : refuse(`${column} is no list of names; write a; b or ["a", "b"], with plain quotes`);
    };
    const [test, fix, hidden, allow] = [
      one("test"),
      several("fix"),
      one("hidden"),
      several("allow"),
    ];
    return {
      line,
      id: one(idColumn),
      task: taskColumns.map(one).join("\n\n").trim(),
      ...test && { test },
      ...fix && { fix },
      ...hidden && { hidden },
      ...allow && { allow },
    };
  });
  return { rows, problems, warnings: unknownColumns(file.name, records.names, known) };
}

function jsonNames(text: string): string[] | undefined {
  try {
    return Names.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

function unknownColumns(file: string, names: readonly string[], known: string[]): string[] {
  const unknown = names.filter((name) => !known.some((each) => sameColumn(each, name)));
  if (unknown.length === 0) return [];
  const absent = known.filter((each) => !names.some((name) => sameColumn(each, name)));
  const slips = unknown.flatMap((name) => {
    const near = closest(name, absent);
    return near ? [` Is ${quoted(name)} meant to be ${quoted(near)}?`] : [];
  });
  return [
    `${file}: no helper is told what is under ${listed(unknown)}. ` +
    `The columns that are read are ${known.join(", ")}.${slips.join("")}`,
  ];
}
