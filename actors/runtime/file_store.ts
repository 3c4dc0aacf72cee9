import { blobDeletes, type BlobHead, blobWrites, joined, type Pieces, piecesOf } from "./blobs.ts";
import type { KvCheck, Transaction, Write } from "./commits.ts";
import { busy, KEYS_A_READ, type Store, unchanged } from "./store.ts";
import { packed } from "./transaction_size.ts";

export interface StorageUsage {
  readonly bytes: number;
  readonly files: number;
}

export interface StoredFile {
  readonly digest: string;
  readonly bytes: Uint8Array;
  /** Whatever the caller found out about the content, kept beside it. */
  readonly marks: readonly string[];
}

interface FileRecord extends BlobHead {
  readonly marks: readonly string[];
  /** Who is charged for it, and when it was last uploaded. Absent on a file that came in use. */
  readonly upload?: { readonly by: string; readonly at: number };
  /** Names one stay in the store. A file that is swept and uploaded again gets another. */
  readonly stay?: string;
  /** Set while the content is still being written. */
  readonly partial?: true;
}

/** A write of some file's content, which holds only during the stay that it was planned for. */
interface Part extends Write {
  readonly file: Deno.KvKey;
  readonly stay: string | undefined;
}

/** How full of content a commit may be. Little else goes with it, and each costs a sync. */
const CONTENT_SHARE = 0.9;

type UsageByAgent = Readonly<Record<string, StorageUsage>>;

/** Files to store, and who is charged for the new ones. */
export interface Upload {
  readonly files: readonly StoredFile[];
  readonly by: string;
  readonly at: number;
  /** Sees the usage as it would become, and throws to refuse. */
  readonly admit: (usages: UsageByAgent) => void;
}

interface Stored {
  readonly usages: Deno.KvEntryMaybe<UsageByAgent>;
  readonly files: ReadonlyMap<string, FileRecord | null>;
}

/**
 * The content-addressed files of one actor. Its record of usage is also its lock: an upload and a
 * sweep both rewrite that record, and a commit that relies on a file checks it. So no instance can
 * sweep a file that another is putting to use.
 */
export class FileStore {
  readonly #usageKey: Deno.KvKey;

  /** `sources` names other stores. `read` and `open` look there for a file that this one lacks. */
  constructor(
    private readonly store: Store,
    private readonly id: string,
    private readonly sources?: () => Promise<readonly string[]>,
  ) {
    // Stored halls have this key, so it keeps its name.
    this.#usageKey = ["shelf", id];
  }

  async read(digest: string): Promise<Uint8Array | undefined> {
    const file = await this.open(digest);
    return file && await joined(file);
  }

  /** A whole file, to be read piece by piece. */
  async open(digest: string): Promise<Pieces | undefined> {
    return (await this.openAll([digest])).get(digest);
  }

  /** The whole files among `digests`, in a few reads for them all. */
  async openAll(digests: readonly string[]): Promise<Map<string, Pieces>> {
    const opened = new Map<string, Pieces>();
    let lacking = digests;
    for (const id of [this.id, ...await this.sources?.() ?? []]) {
      const entries = await this.store.getMany<FileRecord>(lacking.map((each) => keyOf(id, each)));
      lacking = lacking.filter((digest, index) => {
        const { key, value } = entries[index]!;
        if (value && !value.partial) opened.set(digest, piecesOf(this.store, key, value));
        // An erased file is not sought elsewhere. One that is still being uploaded is.
        return !value || (value.partial && value.upload);
      });
    }
    return opened;
  }

  /** The writes for a small file that is stored by the same commit that uses it. */
  writes({ digest, bytes, marks }: StoredFile): Write[] {
    return blobWrites(this.#key(digest), bytes, { marks });
  }

  /**
   * The whole files among `digests`, and the check that they are all still there. Those that are
   * `carried` count as stored, and `writes` stores them.
   */
  async inspect(
    digests: readonly string[],
    carried?: Upload,
  ): Promise<{ records: (FileRecord | undefined)[]; check: KvCheck; writes: Write[] }> {
    const stored = await this.#readWithUsage(digests);
    const records = new Map(stored.files);
    const writes: Write[] = [];
    if (carried) {
      const { usageWrite, contents } = this.#plan(carried, stored);
      writes.push(usageWrite, ...contents);
      for (const { key, file, value } of contents) {
        if (key === file) records.set(file[2] as string, value as FileRecord);
      }
    }
    return {
      records: digests.map((digest) => records.get(digest))
        .map((record) => record && !record.partial ? record : undefined),
      check: unchanged(stored.usages),
      writes,
    };
  }

  /** Stores an upload, and charges for its new files. `also` is written with the charge. */
  async put(upload: Upload, also: readonly Write[]): Promise<StorageUsage> {
    const { usage, rest } = await this.store.transact(async () => {
      const digests = upload.files.map(({ digest }) => digest);
      const stored = await this.#readIfSparse(digests) ?? await this.#readWithUsage(digests);
      const { usage, usageWrite, claims, contents } = this.#plan(upload, stored);
      const rest = packed(contents.map((part) => [part]), CONTENT_SHARE);
      const first = rest.length === 1 ? rest.pop()! : claims;
      const writes = [usageWrite, ...also, ...first];
      return { checks: [unchanged(stored.usages)], writes, result: { usage, rest } };
    });
    for (const parts of rest) await this.#fill(parts);
    return usage;
  }

  /** Clients send a folder in the order of its digests, so one read mostly shows that all are new. */
  async #readIfSparse(digests: readonly string[]): Promise<Stored | undefined> {
    if (digests.length < KEYS_A_READ) return undefined;
    const sorted = digests.toSorted();
    const usages = await this.store.get<UsageByAgent>(this.#usageKey);
    const range = { start: this.#key(sorted[0]!), end: [...this.#key(sorted.at(-1)!), ""] };
    const found = await this.store.page<FileRecord>(range, { limit: KEYS_A_READ });
    if (found.length === KEYS_A_READ) return undefined;
    return { usages, files: new Map(found.map(({ key, value }) => [key[2] as string, value])) };
  }

  async #readWithUsage(digests: readonly string[]): Promise<Stored> {
    const { lock: usages, entries } = await this.store
      .getUnder<UsageByAgent, FileRecord>(this.#usageKey, digests.map((each) => this.#key(each)));
    return { usages, files: new Map(digests.map((digest, at) => [digest, entries[at]!.value])) };
  }

  #plan(
    { files, by, at, admit }: Upload,
    { usages, files: found }: Stored,
  ): { usage: StorageUsage; usageWrite: Write; claims: Write[]; contents: Part[] } {
    let usage = usages.value?.[by] ?? { bytes: 0, files: 0 };
    const fresh = crypto.randomUUID();
    const claims: Write[] = [];
    const contents: Part[] = [];
    for (const [digest, { bytes, marks }] of new Map(files.map((file) => [file.digest, file]))) {
      const [key, old] = [this.#key(digest), found.get(digest)];
      if (old && !old.upload) continue;
      if (!old) usage = { bytes: usage.bytes + bytes.length, files: usage.files + 1 };
      const stay = old ? old.stay : fresh;
      const facts = { marks, stay, upload: { by: old?.upload?.by ?? by, at } };
      const isWhole = old && !old.partial;
      const writes = isWhole
        ? [{ key, value: { ...old, ...facts } }]
        : blobWrites(key, bytes, facts);
      contents.push(...writes.map((write) => ({ ...write, file: key, stay })));
      // A claim comes first, so that a crash leaves nothing that a sweep cannot find.
      if (!isWhole) claims.push({ key, value: { ...facts, size: bytes.length, partial: true } });
    }
    const next = { ...usages.value, [by]: usage };
    admit(next);
    if (usage.files === 0) delete next[by];
    return { usage, usageWrite: { key: this.#usageKey, value: next }, claims, contents };
  }

  /** Writes content, unless a sweep has taken its file: that would leave a head with holes. */
  #fill(parts: readonly Part[]): Promise<void> {
    const stays = new Map(parts.map(({ file, stay }) => [file, stay]));
    const planned = [...stays.values()];
    return this.store.transact(async () => {
      const usages = await this.store.get<UsageByAgent>(this.#usageKey);
      const found = await this.store.getMany<FileRecord>([...stays.keys()]);
      if (found.some(({ value }, index) => !value || value.stay !== planned[index])) {
        throw busy("A file was swept while it was being uploaded.");
      }
      // A head renews its file, so a sweep that has read the old one must start again.
      const renews = parts.some(({ key, file }) => key === file);
      const lock = renews ? [{ key: this.#usageKey, value: usages.value }] : [];
      return { checks: [unchanged(usages)], writes: [...lock, ...parts], result: undefined };
    });
  }

  /**
   * Deletes the files that were uploaded before `before` and are not in use, and refunds them.
   * `inUse` also gives the check that its answer still holds.
   */
  async sweep(
    before: number,
    inUse: () => Promise<{ digests: ReadonlySet<string>; check: KvCheck }>,
  ): Promise<void> {
    for (let more = true; more;) {
      more = await this.store.transact(async () => {
        const usages = await this.store.get<UsageByAgent>(this.#usageKey);
        const { digests, check } = await inUse();
        const unused = new Map<Deno.KvKey, FileRecord>();
        for await (
          const { key, value } of this.store.list<FileRecord>({ prefix: ["file", this.id] })
        ) {
          if (!value.upload || value.upload.at > before || digests.has(key[2] as string)) continue;
          unused.set(key, { ...value, inline: undefined });
        }
        const [deletes, ...later] = packed(
          [...unused].map(([key, file]) => blobDeletes(key, file)),
        );
        if (!deletes) return { writes: [], result: false };
        const next = { ...usages.value };
        for (const { upload, size } of deletes.flatMap(({ key }) => unused.get(key) ?? [])) {
          // A file that came after the usage was read is not in it, and the commit will then fail.
          const { bytes, files } = next[upload!.by] ?? { bytes: size, files: 1 };
          if (files === 1) delete next[upload!.by];
          else next[upload!.by] = { bytes: bytes - size, files: files - 1 };
        }
        const value = Object.keys(next).length > 0 ? next : undefined;
        const writes = [{ key: this.#usageKey, value }, ...deletes];
        return { checks: [unchanged(usages), check], writes, result: later.length > 0 };
      });
    }
  }

  /** The transaction that erases a file. Its head stays, empty, so that no upload brings it back. */
  async erasure(digest: string): Promise<Required<Transaction>> {
    const key = this.#key(digest);
    const usages = await this.store.get<UsageByAgent>(this.#usageKey);
    const { value: old } = await this.store.get<FileRecord>(key);
    const chunks = old ? blobDeletes(key, old).filter((write) => write.key !== key) : [];
    const value: FileRecord = { size: 0, marks: [], partial: true };
    const lock = { key: this.#usageKey, value: usages.value ?? {} };
    return { checks: [unchanged(usages)], writes: [lock, ...chunks, { key, value }] };
  }

  /** Whether a file is whole, at the cost of one read. */
  async has(digest: string): Promise<boolean> {
    const { value } = await this.store.get<FileRecord>(this.#key(digest));
    return value !== null && !value.partial;
  }

  #key(digest: string): Deno.KvKey {
    return keyOf(this.id, digest);
  }
}

function keyOf(id: string, digest: string): Deno.KvKey {
  return ["file", id, digest];
}
