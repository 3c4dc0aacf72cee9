import { base64 } from "@scure/base";
import type { ReadFile } from "../mission/files.ts";
import { type Authored, filesOfEvents } from "../mission/tombstone.ts";
import { type Digest, digestOfFile } from "../trust/digest.ts";
import { verify } from "../trust/signing.ts";
import type { Dossier } from "./dossier.ts";
import { at, Flawed } from "./flaw.ts";

/**
 * A reader of the dossier's files, once they are shown to be exactly those that the events name,
 * less those that somebody with the right to has removed.
 */
export async function auditFiles(dossier: Dossier): Promise<ReadFile> {
  const files = await decodeFiles(dossier);
  const read: ReadFile = ({ digest }) => Promise.resolve(files.get(digest));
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

async function decodeFiles(dossier: Dossier): Promise<Map<Digest, Uint8Array>> {
  const files = new Map<Digest, Uint8Array>();
  for (const [digest, text] of Object.entries(dossier.files) as [Digest, string][]) {
    const bytes = decodeBase64(text);
    if (!bytes || await digestOfFile(bytes) !== digest) {
      throw new Flawed("file_differs", `files["${digest}"]`, "A file does not match its digest.");
    }
    files.set(digest, bytes);
  }
  return files;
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
  // Once a folder's listing is gone, any digest may have been among the requester's files in it.
  const hidesFiles = named.some(({ use, file }) => use === "listing" && removed.has(file.digest));
  const requester = events[0]!.command.payload.signer;

  for (const [index, tombstone] of removals.entries()) {
    const { payload } = tombstone;
    const author = authors.get(payload.file);
    const entitled = [...author ? [author, hall] : [], ...hidesFiles ? [requester, hall] : []];
    const holds = payload.hall === hall && payload.mission === mission &&
      entitled.includes(payload.signer) &&
      payload.file > (removals[index - 1]?.payload.file ?? "") &&
      await verify(payload.signer, "removal", tombstone);
    if (holds) continue;
    const message =
      "A tombstone is out of order, or not signed for this mission by the file's author or the hall.";
    throw new Flawed("bad_removal", `removals[${index}]`, message);
  }

  for (const { seq, command: { payload: { body } } } of events) {
    if (body.type !== "abandon") continue;
    const use = named.find(({ file }) => file.digest === body.file)?.use;
    const isShown = removals.some(({ payload }) =>
      payload.file === body.file && payload.signer === body.by
    );
    if (isShown && use !== "note" && use !== "reasons") continue;
    throw new Flawed(
      "bad_removal",
      `events[${seq}]`,
      "The mission was cancelled for no removal of anything that it needed.",
    );
  }
  return removed;
}
