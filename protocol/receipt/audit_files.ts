import { GuildError } from "../errors.ts";
import { base64 } from "@scure/base";
import type { ReadFile } from "../mission/files.ts";
import type { Mission } from "../mission/state.ts";
import { abandonedFor, type Authored, filesOfEvents, isNeeded } from "../mission/tombstone.ts";
import { type Digest, digestOfFile } from "../trust/digest.ts";
import { verify } from "../trust/signing.ts";
import type { Dossier } from "./dossier.ts";
import { at, Flawed } from "./flaw.ts";

/**
 * A reader of the dossier's files, once they are shown to be exactly those that the events name,
 * less those that somebody with the right to has removed.
 */
export async function auditFiles(dossier: Dossier): Promise<ReadFile> {
  const { files, altered } = await decodeFiles(dossier);
  const read: ReadFile = ({ digest }) => Promise.resolve(files.get(digest));
  if (altered) throw await alteration(dossier, altered, read);
  const named = await at("files", () => filesOfEvents(dossier.events, read));
  const removed = await auditRemovals(dossier, named);

  const unnamed = new Set(files.keys());
  for (const { name, file } of named) {
    if (removed.has(file.digest)) continue;
    const where = `files["${file.digest}"]`;
    const size = files.get(file.digest)?.length;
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
async function decodeFiles(
  dossier: Dossier,
): Promise<{ files: Map<Digest, Uint8Array>; altered?: Digest }> {
  const files = new Map<Digest, Uint8Array>();
  let altered: Digest | undefined;
  for (const [digest, text] of Object.entries(dossier.files) as [Digest, string][]) {
    const bytes = decodeBase64(text);
    if (bytes && await digestOfFile(bytes) === digest) files.set(digest, bytes);
    else altered ??= digest;
  }
  return { files, altered };
}

/** The flaw of an altered file, by the name that an event or a sound listing gives it, if any does. */
async function alteration({ events }: Dossier, digest: Digest, read: ReadFile): Promise<Flawed> {
  const named = await filesOfEvents(events, read)
    .catch((error) => error instanceof GuildError ? [] : Promise.reject(error));
  const name = named.find(({ file }) => file.digest === digest)?.name ?? "a file";
  const message = `The content of ${name} does not match its digest.`;
  return new Flawed("file_differs", `files["${digest}"]`, message);
}

function decodeBase64(text: string): Uint8Array | undefined {
  try {
    return base64.decode(text);
  } catch {
    return undefined;
  }
}

async function auditRemovals(
  { hall, mission, events, removals }: Dossier,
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
  { hall, events, removals }: Dossier,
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
