import { GuildError } from "../errors.ts";
import type { ReadFile } from "../mission/files.ts";
import type { Mission } from "../mission/state.ts";
import { abandonedFor, type Authored, filesOfEvents, isNeeded } from "../mission/tombstone.ts";
import { type Digest, digestOfFile } from "../trust/digest.ts";
import { verify } from "../trust/signing.ts";
import type { Evidence } from "./dossier.ts";
import { at, Flawed } from "./flaw.ts";

/** So much of the files is kept in memory. The rest is read again when a rule needs it. */
const HELD_BYTES = 16 * 2 ** 20;

/**
 * A reader of the dossier's files, once they are shown to be exactly those that the events name,
 * less those that somebody with the right to has removed.
 */
export async function auditFiles(evidence: Evidence): Promise<ReadFile> {
  const dossier = evidence.record;
  const { sizes, altered, read } = await soundFiles(evidence);
  if (altered) throw await alteration(dossier, altered, read);
  const named = await at("files", () => filesOfEvents(dossier.events, read));
  const removed = await auditRemovals(dossier, named);

  const unnamed = new Set(sizes.keys());
  for (const { name, file } of named) {
    if (removed.has(file.digest)) continue;
    const where = `files["${file.digest}"]`;
    const size = sizes.get(file.digest);
    if (size === undefined) throw new Flawed("missing_file", where, `The dossier lacks ${name}.`);
    if (size !== file.size) {
      throw new Flawed("file_differs", where, `The size of ${name} is wrong.`);
    }
    unnamed.delete(file.digest);
  }
  const [extra] = unnamed;
  if (extra) {
    throw new Flawed(
      "file_unnamed",
      `files["${extra}"]`,
      "No event names this file, or it was removed.",
    );
  }
  return read;
}

/** The files that match their digests, and the first that does not. */
async function soundFiles(
  evidence: Evidence,
): Promise<{ sizes: Map<Digest, number>; altered?: Digest; read: ReadFile }> {
  const [sizes, held] = [new Map<Digest, number>(), new Map<Digest, Uint8Array>()];
  let altered: Digest | undefined;
  let roomBytes = HELD_BYTES;
  for await (const [digest, bytes] of evidence.files()) {
    if (!bytes || await digestOfFile(bytes) !== digest) {
      altered ??= digest;
      continue;
    }
    sizes.set(digest, bytes.length);
    if (bytes.length > roomBytes) continue;
    held.set(digest, bytes);
    roomBytes -= bytes.length;
  }
  const read: ReadFile = async ({ digest }) =>
    held.get(digest) ?? (sizes.has(digest) ? await readAgain(evidence, digest) : undefined);
  return { sizes, altered, read };
}

/** A file that was sound when it was last read. Its source may have changed since. */
export async function readAgain(evidence: Evidence, digest: Digest): Promise<Uint8Array> {
  const bytes = await evidence.file(digest);
  if (bytes && await digestOfFile(bytes) === digest) return bytes;
  throw new GuildError("bad_evidence", `The file ${digest} changed while it was being read.`, {
    next: "Audit a copy that nothing else writes to.",
  });
}

/** The flaw of an altered file, by the name that an event or a sound listing gives it, if any does. */
async function alteration(
  { events }: Evidence["record"],
  digest: Digest,
  read: ReadFile,
): Promise<Flawed> {
  const named = await filesOfEvents(events, read)
    .catch((error) => error instanceof GuildError ? [] : Promise.reject(error));
  const name = named.find(({ file }) => file.digest === digest)?.name ?? "a file";
  const message = `The content of ${name} does not match its digest.`;
  return new Flawed("file_differs", `files["${digest}"]`, message);
}

async function auditRemovals(
  { hall, mission, events, removals }: Evidence["record"],
  named: readonly Authored[],
): Promise<Set<Digest>> {
  const removed = new Set(removals.map(({ payload }) => payload.file));
  const authors = new Map(named.map(({ file, author }) => [file.digest, author]));
  const hidesFiles = hidesFolder(named, removed);
  const requester = events[0]!.command.payload.signer;

  for (const [index, tombstone] of removals.entries()) {
    const { payload } = tombstone;
    const author = authors.get(payload.file);
    // A tombstone that nothing in the chain calls for could be added or dropped unnoticed.
    const isCalledFor = author !== undefined || payload.file === abandonedFor(events);
    const entitled = [hall, author, ...hidesFiles ? [requester] : []];
    const holds = payload.hall === hall && payload.mission === mission &&
      isCalledFor && entitled.includes(payload.signer) &&
      payload.file > (removals[index - 1]?.payload.file ?? "") &&
      await verify(payload.signer, "removal", tombstone);
    if (holds) continue;
    const message = "A tombstone is out of order, names no file of this mission, " +
      "or is not signed for it by the file's author or the hall.";
    throw new Flawed("bad_removal", `removals[${index}]`, message);
  }

  return removed;
}

/** Once a folder's listing is gone, any digest may have been among the requester's files in it. */
function hidesFolder(named: readonly Authored[], removed: ReadonlySet<Digest>): boolean {
  return named.some(({ use, file }) => use === "listing" && removed.has(file.digest));
}

/**
 * Throws if the last event blames a removal, unless that agent did remove something that the
 * mission needed as it stood `before`. The tombstones have been verified.
 */
export async function auditAbandonment(
  { hall, events, removals }: Evidence["record"],
  before: Mission,
  read: ReadFile,
): Promise<void> {
  const { seq, command: { payload: { body } } } = events.at(-1)!;
  if (body.type !== "abandon") return;
  const named = await filesOfEvents(events, read);
  const removers = new Map(removals.map(({ payload }) => [payload.file, payload.signer]));
  const wasNeeded = isNeeded(before, named.filter(({ file }) => file.digest === body.file));
  const mayBeInFolder = hidesFolder(named, new Set(removers.keys())) &&
    [hall, before.requester.agent].includes(body.by);
  if (removers.get(body.file) === body.by && (wasNeeded || mayBeInFolder)) return;
  const message = "The mission was cancelled for no removal of anything that it needed.";
  throw new Flawed("bad_removal", `events[${seq}]`, message);
}
