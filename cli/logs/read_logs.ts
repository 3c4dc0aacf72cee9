import { join } from "node:path";
import process from "node:process";
import { entryAt } from "../files/paths.ts";
import {
  type Heading,
  headingOf,
  ifGone,
  partPath,
  partsOf,
  runsIn,
  TRIMMED_FILE,
} from "./log_files.ts";

const LINE_FEED = 10;
const LEFT_OUT = "(… the middle of this run's output is not kept …)";
/** Enough for the longest line, and some blank ones after it. */
const LAST_LINE_BYTES = 32 * 1024;

export interface LoggedRun extends Omit<Heading, "pid"> {
  /** Its folder, which tells it from every other. */
  readonly path: string;
  /** As in a `RunResult`; or `running`; or `cut_off`, if its writer died before it ended. */
  readonly ended: string;
  readonly output: string;
}

/** Reads a mission's runs, and on each later call only what is new. */
export class LogReader {
  readonly #folder: string;
  readonly #places = new Map<string, { part: number; offset: number; ended?: string }>();

  constructor(logsFolder: string, mission: string) {
    this.#folder = join(logsFolder, mission);
  }

  /** Whether earlier runs were removed to make room. */
  get isTrimmed(): boolean {
    return entryAt(join(this.#folder, TRIMMED_FILE)) !== undefined;
  }

  /** The runs that have begun, printed or ended since the last call, oldest first. */
  async read(): Promise<LoggedRun[]> {
    const runs: LoggedRun[] = [];
    for (const path of await runsIn(this.#folder)) {
      const place = this.#places.get(path) ?? { part: 0, offset: 0 };
      if (place.ended !== undefined && place.ended !== "running") continue;
      // The heading is read first, so that a run which has ended has all of its output.
      const stored = await headingOf(path);
      if (!stored) continue;
      const { pid, ...heading } = stored;
      const ended = heading.ended ?? (isRunning(pid) ? "running" : "cut_off");
      let output = "";
      for (const part of (await partsOf(path)).filter((part) => part >= place.part)) {
        const offset = part === place.part ? place.offset : 0;
        const bytes = await wholeLines(partPath(path, part), offset);
        if (!bytes) continue;
        if (part > place.part + 1) output += `${LEFT_OUT}\n`;
        output += new TextDecoder().decode(bytes);
        Object.assign(place, { part, offset: offset + bytes.length });
      }
      if (output !== "" || ended !== place.ended) runs.push({ ...heading, path, ended, output });
      this.#places.set(path, { ...place, ended });
    }
    return runs;
  }
}

export interface Activity {
  /** When a run of the mission last began or printed. */
  readonly at: number;
  readonly role: string;
  /** That run's last line that is not blank. Empty if it has printed none. */
  readonly line: string;
}

/** For a display of progress: it reads the end of one file. `undefined` if nothing has run. */
export async function lastActivity(
  logsFolder: string,
  mission: string,
): Promise<Activity | undefined> {
  let latest: { at: number; role: string; file?: string; size: number } | undefined;
  for (const run of await runsIn(join(logsFolder, mission))) {
    const heading = await headingOf(run);
    if (!heading) continue;
    const part = (await partsOf(run)).at(-1);
    const file = part === undefined ? undefined : partPath(run, part);
    const entry = file === undefined ? undefined : await Deno.stat(file).catch(ifGone);
    const at = Math.max(heading.startedAt, entry?.mtime?.getTime() ?? 0);
    if (at >= (latest?.at ?? 0)) latest = { at, role: heading.role, file, size: entry?.size ?? 0 };
  }
  if (!latest) return undefined;
  const { at, role, file, size } = latest;
  const end = file && await wholeLines(file, Math.max(0, size - LAST_LINE_BYTES));
  const line = end ? new TextDecoder().decode(end).trimEnd().split("\n").at(-1)! : "";
  return { at, role, line };
}

/** From `offset` to the file's last line feed, since a write may be under way. */
async function wholeLines(path: string, offset: number): Promise<Uint8Array | undefined> {
  const file = await Deno.open(path).catch(ifGone);
  if (!file) return undefined;
  await file.seek(offset, Deno.SeekMode.Start);
  const bytes = await new Response(file.readable).bytes();
  return bytes.subarray(0, bytes.lastIndexOf(LINE_FEED) + 1);
}

function isRunning(pid: number): boolean {
  try {
    // Signal 0 sends nothing. A process that is not ours to signal is not the log's writer.
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
