import { findCredentials } from "./credentials.ts";
import { findEmails } from "./emails.ts";
import { findInvisible, findTerminalControls, mayHoldInvisible } from "./hidden_text.ts";
import { type Hit, type HitKind, HitList } from "./hit.ts";
import { findOpeningRuns, undoEscapes, walkJson } from "./json.ts";
import type { ScanMode } from "./mode.ts";
import { findPersonalIds } from "./personal_ids.ts";
import { findPhones } from "./phones.ts";
import { type Reading, readings } from "./readings.ts";
import { findUnsafeUrls } from "./urls.ts";

export { type Hit, HIT_KINDS, type HitKind } from "./hit.ts";

/** The kinds that a sender may declare already public, with no waiver in the mission. */
export const CONTACT_KINDS = ["email", "phone"] as const satisfies readonly HitKind[];

/**
 * What in a file must not go public, by kind and then by line. Never throws, and takes time in
 * proportion to the size. Only the bytes count: files are stored by digest, so whatever passed
 * under one name could be had under any other. Scan the name itself with `scanText`.
 */
export function scanFile(_name: string, bytes: Uint8Array, mode: ScanMode = "full"): Hit[] {
  if (mode === "off") return [];
  const hits = new HitList();
  for (const reading of readings(bytes)) scanReading(reading, mode, hits);
  return hits.list();
}

/** The same for prose, which also may not hold control characters or hostile links. */
export function scanText(text: string, mode: ScanMode = "full"): Hit[] {
  if (mode === "off") return [];
  const hits = new HitList();
  scanReading({ text, setting: "prose" }, mode, hits);
  return hits.list();
}

// One of these in the middle of a token breaks its shape, and a reader would not notice.
const SPLITTERS = /[\u00ad\u200b-\u200f\u2060\ufeff]/g;
const SIX_DIGITS = /\d(?:[ ().-]{0,2}\d){5}/;

function scanReading({ text, setting }: Reading, mode: ScanMode, hits: HitList): void {
  const isFull = mode === "full";
  const reportWritten = hits.reporter(text);
  const isJson = setting !== "raw" && walkJson(text, isFull ? reportWritten : () => {});
  if (isFull && setting !== "raw" && !isJson) findOpeningRuns(text, reportWritten);

  // Whoever parses JSON gets the characters that its escapes stand for. In code, an escape is the
  // visible way to write an invisible character, so there it is undone only to look for secrets.
  const unescaped = undoEscapes(text);
  const meant = isJson ? unescaped : text;
  const report = meant === text ? reportWritten : hits.reporter(meant);
  findCredentials(meant, report);
  findUnsafeUrls(meant, isFull ? setting : "file", report);
  const hasInvisible = mayHoldInvisible(unescaped);
  if (isFull && hasInvisible) findInvisible(meant, setting, report);
  if (isFull && setting !== "raw") findTerminalControls(meant, setting, report);

  const bare = hasInvisible ? unescaped.replace(SPLITTERS, "") : unescaped;
  if (bare !== meant) findCredentials(bare, hits.reporter(bare));

  if (!isFull || setting === "raw") return;
  findEmails(meant, report);
  if (!SIX_DIGITS.test(meant)) return;
  findPhones(meant, report);
  findPersonalIds(meant, report);
}
