import { GuildError } from "../../protocol/errors.ts";
import { LIMITS } from "../../protocol/limits.ts";
import type { ReadFile } from "../../protocol/mission/files.ts";
import type { FileRef, PublicKinds } from "../../protocol/mission/names.ts";
import { type Exposure, type Placed, scanOutgoing } from "../../protocol/safety/boundary.ts";
import { digestOfFile } from "../../protocol/trust/digest.ts";
import { SALT_BYTES, salted } from "../../protocol/trust/salted.ts";
import type { ScanMode } from "../../protocol/safety/mode.ts";
import type { HitKind } from "../../protocol/safety/hit.ts";
import { Waivers } from "../../protocol/safety/waivers.ts";

/** What a hall stores in one commit. More than that it must claim first, and then fill in. */
const BATCH_BYTES = 700_000;
/** What a file's key and record add to a commit, at most. */
const RECORD_BYTES = 800;

export interface OutgoingFile extends FileRef {
  readonly name: string;
  readonly bytes: Uint8Array;
  readonly salted: boolean;
  readonly public: PublicKinds;
  readonly waived?: HitKind[];
}

export function withSalt(content: Uint8Array): Uint8Array {
  return salted(crypto.getRandomValues(new Uint8Array(SALT_BYTES)), content);
}

/** Files that are about to leave this machine: hashed, measured and scanned. */
export class OutgoingFiles {
  readonly exposures: Exposure[] = [];
  readonly #files = new Map<string, OutgoingFile>();
  #bytes = 0;

  constructor(readonly scan: ScanMode = "full", readonly waivers: Waivers = new Waivers()) {}

  /** Adds a file. `holds` are the declared kinds of personal data that it really has. */
  async add(
    file: Placed,
    options: { salt?: boolean; scanned?: boolean } = {},
  ): Promise<{ file: FileRef; holds: PublicKinds }> {
    if (file.bytes.length > LIMITS.fileBytes) {
      throw tooLarge(file.name, `${LIMITS.fileBytes / 2 ** 20} MiB a file`);
    }
    const { exposures = [], holds = [], waived = file.waived ?? [] } = options.scanned
      ? {}
      : scanOutgoing(file, this.scan, this.waivers);
    for (const exposure of exposures) this.exposures.push(exposure);
    const bytes = options.salt ? withSalt(file.bytes) : file.bytes;
    const ref = { digest: await digestOfFile(bytes), size: bytes.length };
    this.#keep({
      ...ref,
      name: file.name,
      bytes,
      salted: options.salt ?? false,
      public: holds,
      ...waived.length > 0 && { waived: [...waived] },
    });
    return { file: ref, holds };
  }

  /** Adds the files of `other`, as they were scanned there. */
  include(other: OutgoingFiles): void {
    for (const exposure of other.exposures) this.exposures.push(exposure);
    for (const file of other.#files.values()) this.#keep(file);
  }

  /** The bytes of its distinct files. */
  get size(): number {
    return this.#bytes;
  }

  #keep(file: OutgoingFile): void {
    if (this.#files.has(file.digest)) return;
    this.#files.set(file.digest, file);
    if ((this.#bytes += file.size) > LIMITS.partyBytes || this.#files.size > LIMITS.partyFiles) {
      throw tooLarge(
        file.name,
        `${LIMITS.partyBytes / 2 ** 20} MiB and ${LIMITS.partyFiles} files for each party`,
      );
    }
  }

  readonly read: ReadFile = ({ digest }) => Promise.resolve(this.#files.get(digest)?.bytes);

  /** The same, to send only these of its files. */
  only(digests: readonly string[]): OutgoingFiles {
    const some = new OutgoingFiles(this.scan, this.waivers);
    for (const exposure of this.exposures) some.exposures.push(exposure);
    for (const digest of digests) some.#keep(this.#files.get(digest)!);
    return some;
  }

  /** The files, in runs that each fit one upload. A large file goes alone. */
  *batches(): Iterable<OutgoingFile[]> {
    let batch: OutgoingFile[] = [];
    let bytes = 0;
    // In the order of a hall's keys, so that each commit rewrites few pages of its store.
    for (const file of [...this.#files.values()].sort((a, b) => a.digest < b.digest ? -1 : 1)) {
      const size = file.size + RECORD_BYTES;
      if (batch.length === LIMITS.uploadFiles || (bytes > 0 && bytes + size > BATCH_BYTES)) {
        yield batch;
        [batch, bytes] = [[], 0];
      }
      batch.push(file);
      bytes += size;
    }
    if (batch.length > 0) yield batch;
  }
}

function tooLarge(name: string, limit: string): GuildError {
  return new GuildError("too_large", `${name} goes past the limit of ${limit}.`, {
    where: name,
    next: "Send less: split the work, exclude files, or name a git repository instead.",
  });
}
