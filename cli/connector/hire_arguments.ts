import { basename, dirname, extname, join } from "node:path";
import { type Backlog, readBacklog } from "../../client/hire/backlog.ts";
import { invalid } from "../../protocol/errors.ts";
import type { ToolInput } from "../../protocol/manifest/tools.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { formatDuration } from "../../protocol/text/duration.ts";
import { readFile } from "../files/named_file.ts";
import { entryAt } from "../files/paths.ts";
import type { HireFlags } from "../hire/request.ts";
import type { WorkingFolder } from "./working_folder.ts";

/**
 * Writes a model's tasks as a backlog in `into`, with each path in it whole and known to lie in the
 * working folder. `hire` reads this copy, which the model cannot change afterwards.
 */
export async function writeBacklog(
  { tasks: given, each }: ToolInput<"guild_hire">,
  folder: WorkingFolder,
  into: string,
): Promise<{ path: string; warnings: string[] }> {
  if ((given === undefined) === (each === undefined)) {
    throw invalid("The input", [{ where: "tasks", message: "give either this or each" }]);
  }
  const source = each === undefined ? undefined : folder.whole(each);
  const name = basename(source ?? "tasks.jsonl");
  const bytes = source ? await readFile(source) : utf8(jsonLines(given!));
  const { tasks, warnings }: Backlog = await readBacklog({ name, bytes });
  const hiddenAt = (path: string): string => {
    const beside = source && join(dirname(source), path);
    const isBeside = beside && folder.holds(beside) && entryAt(beside);
    if (!isBeside) return folder.whole(path);
    const here = join(folder.root, path);
    if (here === beside || !entryAt(here)) return folder.whole(beside);
    throw invalid("The backlog", [{
      where: "hidden",
      message: `${path} could be ${here} or ${beside}`,
    }]);
  };
  const rows = tasks.map((task) => ({ ...task, hidden: task.hidden && hiddenAt(task.hidden) }));
  const path = join(into, `${basename(name, extname(name))}.jsonl`);
  await Deno.writeTextFile(path, jsonLines(rows));
  return { path, warnings };
}

/** Each value is joined to its flag, so that none can be read as another flag. */
export function argumentsOf({ sandbox, time, skills, ...rest }: HireFlags): string[] {
  const flags = { ...rest, time: time && formatDuration(time), skills: skills?.join() };
  return [
    ...sandbox ? [] : ["--no-sandbox"],
    ...Object.entries(flags).flatMap(([name, value]) => {
      const flag = name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
      return [value ?? []].flat().map((each) => `--${flag}=${each}`);
    }),
  ];
}

function jsonLines(rows: readonly object[]): string {
  return rows.map((row) => `${JSON.stringify(row)}\n`).join("");
}
