import { GuildError, invalid, withWarnings } from "../../../protocol/errors.ts";
import { listed, quoted } from "../../../protocol/rules/reasons.ts";
import { sameColumn } from "../../../protocol/rules/records/keys.ts";
import { textOf } from "../../../protocol/rules/records/records.ts";
import type { Output } from "../../../protocol/rules/rule.ts";
import { suggest } from "../../../protocol/text/suggest.ts";
import type { BatchPlan } from "../batch_plan.ts";
import {
  encodingWarnings,
  expectFewEnough,
  expectRecords,
  expectSoundRows,
  idFromText,
  placeOf,
} from "../rows.ts";
import { fill, placeholdersOf } from "./template.ts";

/** One mission for each row of `file`: `data`, with the row's values for its placeholders. */
export function planEach(data: unknown, file: Output): BatchPlan {
  const placeholders = placeholdersOf(data);
  const columns = [...new Set(placeholders.map(({ column }) => column))];
  const known = ["id", ...columns];
  const records = expectRecords(file, { required: [], optional: known });
  const { names, lines } = records;
  const has = (column: string): boolean => names.some((name) => sameColumn(name, column));
  const refusal = (message: string, next: string): GuildError =>
    new GuildError("invalid_input", message, { where: file.name, next });
  const warnings = encodingWarnings(file);
  try {
    if (lines.length === 0) {
      throw refusal(`${file.name} has no rows.`, "Give it a header, and a row for each mission.");
    }
    if (columns.length === 0) {
      throw refusal(
        "The mission has no {{column}}, so every row would post the same one.",
        `Put one in its text, in quotes, such as: title: "{{${names[0]}}}"`,
      );
    }
    const unknown = placeholders.filter(({ column }) => !has(column)).map(({ column, where }) => ({
      where,
      message: `${file.name} has no column ${quoted(column)}; ${suggest(column, names)} ` +
        "(for two plain braces, write \\{{)",
    }));
    if (unknown.length > 0) throw invalid("The mission", unknown);
    expectFewEnough(file.name, lines);

    const rows = lines.map((line, index) => {
      const valueOf = (column: string): string => textOf(records.column(column)[index]);
      const id = valueOf("id").trim() || idFromText(columns.map(valueOf).join("\n|\n"));
      return { id, line, where: placeOf(file.name, line), data: () => fill(data, valueOf) };
    });
    expectSoundRows(file.name, rows);
    const unused = names.filter((name) => !known.some((column) => sameColumn(column, name)));
    if (unused.length > 0) {
      warnings.push(`${file.name}: the mission does not use what is under ${listed(unused)}.`);
    }
    for (const column of columns) {
      const empty = lines.filter((_, index) => textOf(records.column(column)[index]) === "");
      if (empty.length === 0 || sameColumn(column, "id")) continue;
      const more = empty.length > 1 ? ` and ${empty.length - 1} more` : "";
      warnings.push(`${file.name}: ${quoted(column)} is empty on line ${empty[0]}${more}.`);
    }
    return { tasks: rows, warnings, isSplit: false };
  } catch (error) {
    throw withWarnings(error, encodingWarnings(file));
  }
}
