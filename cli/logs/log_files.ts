// The logs' folder holds MISSION/RUN/, and each of those a heading and the output in numbered parts.
// A long run keeps its first part and its newest, so that no file is ever rewritten under a reader.
import { join } from "node:path";
import * as z from "zod";
import { readStored } from "../home/stored.ts";

const KIB = 1024;

export const LOG_LIMITS = {
  lineCharacters: 4000,
  /** A run keeps three parts at most. */
  partBytes: 512 * KIB,
  missionBytes: 16 * KIB * KIB,
  allBytes: 256 * KIB * KIB,
  /** What a run counts for at least, which bounds their number too. */
  leastRunBytes: 64 * KIB,
};
export type LogLimits = typeof LOG_LIMITS;

export const HEADING_FILE = "run.json";
/** In a mission's folder, once any of its runs has been removed to make room. */
export const TRIMMED_FILE = "trimmed";

export const Heading = z.object({
  role: z.string(),
  /** The helper's command, a mission's setup, or a runner's `command` rule. */
  kind: z.enum(["work", "setup", "rule"]),
  attempt: z.int(),
  /** Among this machine's runs of the same role, kind and attempt, from 1. */
  try: z.int(),
  startedAt: z.int(),
  /** Of the process that writes the log. */
  pid: z.int(),
  endedAt: z.int().optional(),
  ended: z.string().optional(),
  code: z.int().optional(),
});
export type Heading = z.infer<typeof Heading>;

/** Another process may remove anything here to make room, so what has gone gives `undefined`. */
export function ifGone(error: unknown): undefined {
  if (error instanceof Deno.errors.NotFound) return undefined;
  throw error;
}

export async function namesIn(folder: string, pattern: RegExp): Promise<string[]> {
  const entries = await Array.fromAsync(Deno.readDir(folder)).catch(ifGone) ?? [];
  return entries.map(({ name }) => name).filter((name) => pattern.test(name)).sort();
}

export function newRunName(startedAt: number): string {
  return `${startedAt}-${crypto.randomUUID().slice(0, 8)}`;
}

/** The folders of a mission's runs, oldest first. */
export async function runsIn(missionFolder: string): Promise<string[]> {
  const names = await namesIn(missionFolder, /^\d+-[0-9a-f]{8}$/);
  return names.map((name) => join(missionFolder, name));
}

/** `undefined` for a run that is just being made or removed. */
export function headingOf(run: string): Promise<Heading | undefined> {
  return readStored(join(run, HEADING_FILE), Heading);
}

export async function partsOf(run: string): Promise<number[]> {
  return (await namesIn(run, /^\d+\.log$/)).map((name) => parseInt(name)).sort((a, b) => a - b);
}

export function partPath(run: string, part: number): string {
  return join(run, `${part}.log`);
}
