import { createHash } from "node:crypto";
import * as z from "zod";
import { GuildError } from "../../protocol/errors.ts";
import { parse, parseJson } from "../../protocol/parse.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { AgentId } from "../../protocol/trust/keys.ts";
import { writeAll } from "./stored.ts";

// A backup is a line that names its format, a line of JSON, the store's SQLite file, and the
// SHA-256 of all that.

const FORMAT = 1;
const FIRST_LINE = /^guildhall backup (\d{1,9})\n/;
const MOST_LABEL_BYTES = 4096;
const CHECKSUM_BYTES = 32;
const PIECE_BYTES = 2 ** 20;

const BackupLabel = z.object({
  hall: AgentId,
  takenAt: z.int(),
  log: z.object({ size: z.int(), root: z.string() }),
  /** The hall's private key, if it was asked for. */
  jwk: z.string().optional(),
});
export type BackupLabel = z.infer<typeof BackupLabel>;

export async function writeArchive(
  path: string,
  label: BackupLabel,
  storePath: string,
  stop: AbortSignal,
): Promise<void> {
  using store = await Deno.open(storePath);
  using archive = await Deno.open(path, { write: true, createNew: true, mode: 0o600 });
  const head = utf8(`guildhall backup ${FORMAT}\n${JSON.stringify(label)}\n`);
  const hash = createHash("sha256").update(head);
  await writeAll(archive, head);
  for await (const piece of pieces(store, Infinity, stop)) {
    hash.update(piece);
    await writeAll(archive, piece);
  }
  await writeAll(archive, hash.digest());
}

export async function isArchive(path: string): Promise<boolean> {
  using archive = await Deno.open(path);
  return FIRST_LINE.test(await textOf(archive));
}

/** A backup's label. Throws unless every byte is as it was written. `storePath` gets the store. */
export async function readArchive(
  path: string,
  stop: AbortSignal,
  storePath?: string,
): Promise<BackupLabel> {
  using archive = await Deno.open(path);
  const start = await textOf(archive);
  expectFormat(path, start);
  using store = storePath === undefined
    ? undefined
    : await Deno.open(storePath, { write: true, createNew: true, mode: 0o600 });
  const [first, label = ""] = start.split("\n", 2);
  const head = utf8(`${first}\n${label}\n`);
  const hash = createHash("sha256").update(head);
  await archive.seek(head.length, Deno.SeekMode.Start);
  const storeBytes = (await archive.stat()).size - head.length - CHECKSUM_BYTES;
  for await (const piece of pieces(archive, storeBytes, stop)) {
    hash.update(piece);
    if (store) await writeAll(store, piece);
  }
  const checksum = new Uint8Array(CHECKSUM_BYTES);
  await archive.read(checksum);
  if (!hash.digest().equals(checksum)) {
    throw new GuildError("invalid_input", `${path} has been cut short or altered.`, {
      next: "Use another copy, or an earlier backup. Nothing was restored.",
    });
  }
  return parse(BackupLabel, parseJson(utf8(label), path), path);
}

function expectFormat(path: string, start: string): void {
  const format = FIRST_LINE.exec(start)?.[1];
  if (!format) {
    throw new GuildError("invalid_input", `${path} is not a hall's backup.`, {
      next: "Name a file that guildhall backup wrote.",
    });
  }
  if (Number(format) <= FORMAT) return;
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
