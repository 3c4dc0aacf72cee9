import { GuildError, invalid, type Problem, withWarnings } from "../../protocol/errors.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { TaskId } from "../../protocol/mission/batch_label.ts";
import type { Unreadable } from "../../protocol/rules/file_text.ts";
import { quoted } from "../../protocol/rules/reasons.ts";
import { readRecords } from "../../protocol/rules/records/read.ts";
import type { Records, Wanted } from "../../protocol/rules/records/records.ts";
import type { Output } from "../../protocol/rules/rule.ts";
import { encodingNotice } from "../../protocol/text/encoding_notice.ts";
import { digestOfJson, hexOf } from "../../protocol/trust/digest.ts";

// What every file of tasks has in common, whether its rows are for `hire` or for `post`.

const SLUG_CHARS = 32;
const DIGEST_CHARS = 6;

/** The records of a file that the user named. Throws the reader's reason as a refusal. */
export function expectRecords(file: Output, wanted: Wanted): Records {
  const reading = readRecords(file, wanted);
  if (reading.ok) return reading.records;
  throw unreadableFile(file, reading);
}

export function unreadableFile(file: Output, { reason }: Unreadable): unknown {
  const error = new GuildError("invalid_input", `${reason.message}.`, {
    where: file.name,
    next: "Mend the file, and try again.",
  });
  return withWarnings(error, encodingWarnings(file));
}

export function encodingWarnings({ name, bytes }: Output): string[] {
  const notice = encodingNotice(name, bytes);
  return notice ? [notice] : [];
}

/** The id of a task that was given none. It depends on the task's words alone, not on its place. */
export function idFromText(text: string): string {
  const words = text.normalize("NFC").trim().split(/\s+/);
  return `${slugOf(text)}-${hexOf(digestOfJson(words)).slice(0, DIGEST_CHARS)}`;
}

/** The first words of `text` in small ASCII letters and digits, with hyphens between. */
export function slugOf(text: string): string {
  const plain = text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  const slug = (plain.match(/[a-z0-9]+/g) ?? ["task"]).join("-");
  if (slug.length <= SLUG_CHARS) return slug;
  return slug.slice(0, SLUG_CHARS + 1).replace(/-[^-]*$/, "");
}

/** Refuses more rows than a batch can have. `lines` holds the line of each. */
export function expectFewEnough(file: string, lines: readonly number[]): void {
  const most = LIMITS.batchTasks;
  if (lines.length <= most) return;
  throw new GuildError(
    "too_large",
    `${file} has ${lines.length} tasks, and a batch has at most ${most}.`,
    { where: placeOf(file, lines[most]!), next: "Move the tasks from there on to another file." },
  );
}

/** Throws one refusal for `problems` and for each id that cannot be used, or is used twice. */
export function expectSoundRows(
  file: string,
  rows: readonly { readonly id: string; readonly line: number }[],
  problems: readonly Problem[] = [],
): void {
  const first = new Map<string, number>();
  const faults = rows.flatMap(({ id, line }): Problem[] => {
    const earlier = first.get(id);
    if (earlier === undefined) first.set(id, line);
    const message = !TaskId.safeParse(id).success
      ? `the id ${quoted(id)} must be one line of at most ${LIMITS.taskIdChars} characters`
      : earlier !== undefined &&
        `line ${earlier} has the same id, ${quoted(id)}; remove one, or give each its own id`;
    return message ? [{ where: placeOf(file, line), message }] : [];
  });
  if (problems.length + faults.length > 0) throw invalid(file, [...problems, ...faults]);
}

export function placeOf(file: string, line: number): string {
  return `${file}, line ${line}`;
}
