import { createHash } from "node:crypto";
import { concatBytes } from "@noble/hashes/utils.js";
import * as z from "zod";
import { GuildError } from "../../protocol/errors.ts";
import { parse, parseJson } from "../../protocol/parse.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { AgentId } from "../../protocol/trust/keys.ts";
import { writeAll } from "./stored.ts";

// A backup is a line that names its format, a line of JSON, a body, and the SHA-256 of all that.
// The body is the store's entries or, in format 1, its SQLite file.

const FORMAT = 2;
const FIRST_LINE = /^guildhall backup (\d{1,9})\n/;
const MOST_LABEL_BYTES = 4096;
const CHECKSUM_BYTES = 32;
const PIECE_BYTES = 2 ** 20;
const ENTRIES_A_WRITE = 64;

const BackupLabel = z.object({
  hall: AgentId,
  takenAt: z.int(),
  /** Absent in format 1. */
  storeFormat: z.int().optional(),
  log: z.object({ size: z.int(), root: z.string() }),
  /** The hall's private key, if it was asked for. */
  jwk: z.string().optional(),
});
export type BackupLabel = z.infer<typeof BackupLabel>;

export async function writeArchive(
  path: string,
  label: BackupLabel,
  body: AsyncIterable<Uint8Array>,
  stop: AbortSignal,
): Promise<void> {
  using archive = await Deno.open(path, { write: true, create: true, truncate: true, mode: 0o600 });
  const hash = createHash("sha256");
  const unwritten: Uint8Array[] = [utf8(`guildhall backup ${FORMAT}\n${JSON.stringify(label)}\n`)];
  const write = (): Promise<void> => {
    const piece = concatBytes(...unwritten.splice(0));
    hash.update(piece);
    return writeAll(archive, piece);
  };
  for await (const entry of body) {
    stop.throwIfAborted();
    if (unwritten.push(entry) === ENTRIES_A_WRITE) await write();
  }
  await write();
  await writeAll(archive, hash.digest());
}

export async function isArchive(path: string): Promise<boolean> {
  using archive = await Deno.open(path);
  return FIRST_LINE.test(await textOf(archive));
}

/** A backup's format and label. Throws unless every byte is as it was written. */
export async function checkArchive(
  path: string,
  stop: AbortSignal,
): Promise<BackupLabel & { format: number }> {
  for await (const _ of bodyOf(path, stop));
  using archive = await Deno.open(path);
  const { format, label } = await headOf(path, archive);
  return { ...parse(BackupLabel, parseJson(utf8(label), path), path), format };
}

/** A backup's body, which ends in an error if it is damaged. A piece is good until the next. */
export async function* bodyOf(path: string, stop: AbortSignal): AsyncIterable<Uint8Array> {
  using archive = await Deno.open(path);
  const { head } = await headOf(path, archive);
  const hash = createHash("sha256").update(head);
  await archive.seek(head.length, Deno.SeekMode.Start);
  const bodyBytes = (await archive.stat()).size - head.length - CHECKSUM_BYTES;
  for await (const piece of pieces(archive, bodyBytes, stop)) {
    hash.update(piece);
    yield piece;
  }
  const checksum = new Uint8Array(CHECKSUM_BYTES);
  await archive.read(checksum);
  if (!hash.digest().equals(checksum)) {
    throw new GuildError("invalid_input", `${path} has been cut short or altered.`, {
      next: "Use another copy, or an earlier backup. Nothing was restored.",
    });
  }
}

/** Writes the SQLite file that a backup of format 1 holds. */
export async function extractBody(path: string, to: string, stop: AbortSignal): Promise<void> {
  using file = await Deno.open(to, { write: true, createNew: true, mode: 0o600 });
  for await (const piece of bodyOf(path, stop)) await writeAll(file, piece);
}

async function headOf(
  path: string,
  archive: Deno.FsFile,
): Promise<{ format: number; label: string; head: Uint8Array }> {
  const start = await textOf(archive);
  const [first, label = ""] = start.split("\n", 2);
  return { format: formatOf(path, start), label, head: utf8(`${first}\n${label}\n`) };
}

function formatOf(path: string, start: string): number {
  const format = FIRST_LINE.exec(start)?.[1];
  if (!format) {
    throw new GuildError("invalid_input", `${path} is not a hall's backup.`, {
      next: "Name a file that guildhall backup wrote.",
    });
  }
  if (Number(format) <= FORMAT) return Number(format);
  const message = `This backup has format ${format}, and this release of Guildhall reads only up ` +
    `to ${FORMAT}.`;
  throw new GuildError("wrong_state", message, {
    next: "Use the newer release that wrote it. Nothing was changed.",
  });
}

async function textOf(archive: Deno.FsFile): Promise<string> {
  const bytes = new Uint8Array(MOST_LABEL_BYTES);
  const start = bytes.subarray(0, await archive.read(bytes) ?? 0);
  return new TextDecoder("utf-8", { ignoreBOM: true }).decode(start);
}

/** Up to `most` bytes from where the file stands. Each piece is good only until the next. */
async function* pieces(
  file: Deno.FsFile,
  most: number,
  stop: AbortSignal,
): AsyncIterable<Uint8Array> {
  const buffer = new Uint8Array(PIECE_BYTES);
  for (let left = most; left > 0;) {
    stop.throwIfAborted();
    const count = await file.read(buffer.subarray(0, Math.min(left, PIECE_BYTES)));
    if (count === null) return;
    left -= count;
    yield buffer.subarray(0, count);
  }
}
