import { invalid } from "../../protocol/errors.ts";
import { LIMITS } from "../../protocol/limits.ts";
import type { Body } from "../../protocol/mission/command.ts";
import {
  allFilesOfCommand,
  filesOfCommand,
  missingFile,
  type NamedFile,
  type ReadFile,
} from "../../protocol/mission/files.ts";
import { parseMessage, parseReasons } from "../../protocol/mission/note.ts";
import { readPosting } from "../../protocol/mission/posting.ts";
import { refuseExposures, scanProse } from "../../protocol/safety/boundary.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { digestOf } from "../../protocol/trust/digest.ts";
import { titleKey } from "./board.ts";
import type { Context } from "../context.ts";
import type { ExtraWrites } from "./actor.ts";
import { removalKey } from "./removals.ts";
import type { KvCheck, Write } from "../runtime/commits.ts";
import { FileStore, type Upload } from "../runtime/file_store.ts";
import type { MissionId } from "../../protocol/mission/names.ts";
import type { ScanMode } from "../../protocol/safety/mode.ts";
import type { Posting } from "../../protocol/mission/posting_schema.ts";
import { expectCovered, type MarkedFile } from "./file_marks.ts";
import type { PostingVetter } from "./posting_vetter.ts";
import { batchPostOf } from "./shared_inputs.ts";
import type { AgentId } from "../../protocol/trust/keys.ts";

// `decide` reads neither prose nor files. This is where the hall does, outside the mailbox.

/** Whether `body` rests on uploads, and so is worth a precheck before the work of reading them. */
export function restsOnUploads({ type }: Body): boolean {
  return type === "post" || type === "submit";
}

/** Checks what a command carries or names, and gives what its commit must write and check. */
export async function admit(
  context: Context,
  { id, signer, fileStore, posted, carried, vetter }: {
    id: MissionId;
    signer: AgentId;
    fileStore: FileStore;
    posted: () => Promise<Posting>;
    carried: Upload | undefined;
    vetter: PostingVetter;
  },
  body: Body,
  note: string | undefined,
): Promise<ExtraWrites> {
  const { store, scan } = context;
  const writes = noteWrites(fileStore, body, note, scan);
  if (!restsOnUploads(body)) {
    const [named] = filesOfCommand(body);
    if (!named) return { transaction: () => Promise.resolve({ writes }) };
    // A note is stored by its own command, which would otherwise bring a removed one back. The
    // commit checks that, and only a failed one is followed by a read, which spares every message one.
    const key = removalKey(id, named.file.digest);
    return {
      transaction: () => Promise.resolve({ checks: [{ key, versionstamp: null }], writes }),
      async recheck(): Promise<void> {
        if ((await store.get(key)).value === null) return;
        const message = "was removed from this mission; write something else";
        throw invalid("The request", [{ where: "note", message }]);
      },
    };
  }

  const atHand = new Map(carried?.files.map(({ digest, bytes }) => [digest, bytes]));
  const read: ReadFile = async ({ digest }) => atHand.get(digest) ?? await fileStore.read(digest);
  let known: Promise<Posting> | undefined;
  const postingOf = (): Promise<Posting> =>
    known ??= body.type === "post" ? readPosting(body.terms, read) : posted();
  const batch = body.type === "post" && body.terms.batch
    ? await batchPostOf(
      context,
      { id, requester: signer, terms: body.terms, posting: await postingOf() },
      read,
    )
    : undefined;
  const files = batch?.files ?? await allFilesOfCommand(body, read);
  let stored = await expectUploaded(fileStore, files, carried);
  const posting = await postingOf();
  await expectCovered(context, read, posting, stored.marked);
  if (body.type === "post") {
    const withShared = new FileStore(store, id, () => Promise.resolve(batch?.sources ?? []));
    await vetter.expectSound(
      { requester: signer, posting, size: body.terms.posting.size },
      async ({ digest }) => atHand.get(digest) ?? await withShared.read(digest),
    );
    writes.push({ key: titleKey(id), value: posting.title });
  }
  return {
    transaction: async () => {
      const joined = await batch?.transaction();
      return {
        checks: [stored.check, ...joined?.checks ?? []],
        writes: [...writes, ...stored.writes, ...joined?.writes ?? []],
      };
    },
    async recheck(): Promise<void> {
      stored = await expectUploaded(fileStore, files, carried);
    },
    committed: ({ files }) => files.remember(posting, body.type === "submit" ? atHand : undefined),
  };
}

function noteWrites(
  fileStore: FileStore,
  body: Body,
  note: string | undefined,
  scan: ScanMode,
): Write[] {
  const [named] = restsOnUploads(body) ? [] : filesOfCommand(body);
  if (!named && note === undefined) return [];
  const bytes = utf8(note ?? "");
  if (!named || named.file.size !== bytes.length || named.file.digest !== digestOf(bytes)) {
    const message = named
      ? "does not have the digest and size that the command names; send that very text"
      : "is not named by the command; leave it out";
    throw invalid("The request", [{ where: "note", message }]);
  }
  const prose = named.use === "reasons"
    ? { reasons: parseReasons(bytes) }
    : { message: parseMessage(bytes) };
  refuseExposures(scanProse(prose, scan));
  return fileStore.writes({ digest: named.file.digest, bytes, marks: [] });
}

/** Throws unless each file is stored as it is named. Gives their marks, and the check that they stay. */
async function expectUploaded(
  fileStore: FileStore,
  files: readonly NamedFile[],
  carried: Upload | undefined,
): Promise<{ check: KvCheck; writes: Write[]; marked: MarkedFile[] }> {
  const digests: string[] = files.map(({ file }) => file.digest);
  // A file that nothing names would wait for a sweep, which only an upload sets.
  const named = carried &&
    { ...carried, files: carried.files.filter(({ digest }) => digests.includes(digest)) };
  const { records, check, writes } = await fileStore.inspect(digests, named);
  const marked: MarkedFile[] = [];
  for (const [index, { name, file, use }] of files.entries()) {
    const record = records[index];
    if (record?.size !== file.size) throw missingFile(name, file);
    if (use === "sealed" ? !record.marks.includes("salted") : file.size > LIMITS.fileBytes) {
      const message = use === "sealed"
        ? "must be uploaded salted"
        : `is over ${LIMITS.fileBytes} bytes`;
      throw invalid("The command", [{ where: name, message }]);
    }
    marked.push({ ...files[index]!, marks: record.marks });
  }
  return { check, writes, marked };
}
