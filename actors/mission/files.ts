import { GuildError } from "../../protocol/errors.ts";
import type { Chain } from "../../protocol/mission/chain.ts";
import { allFilesOfCommand, type ReadFile } from "../../protocol/mission/files.ts";
import { readPosting, removedPosting } from "../../protocol/mission/posting.ts";
import type { Posting } from "../../protocol/mission/posting_schema.ts";
import type { Digest } from "../../protocol/trust/digest.ts";
import { FileStore } from "../runtime/file_store.ts";
import type { Store } from "../runtime/store.ts";
import { sourcesOf } from "./shared_inputs.ts";

const DIGEST_CHARS = 71;

/** A mission's stored files, and which of them the chain has put to use. */
export class MissionFiles {
  readonly fileStore: FileStore;
  /** Reads any file, a sealed one too. Only for the hall's own use. */
  readonly read: ReadFile;
  readonly #named = new Set<string>();
  #eventsRead = 0;
  #sources: readonly string[] | undefined;
  #posting: Posting | undefined;
  #outputs: ReadonlyMap<string, Uint8Array> | undefined;

  constructor(store: Store, private readonly chain: Chain) {
    this.fileStore = new FileStore(store, chain.id, async () => {
      if (!chain.mission?.terms.batch) return [];
      return this.#sources ??= await sourcesOf(store, chain.id);
    });
    this.read = ({ digest }) => this.fileStore.read(digest);
  }

  /** What it keeps in memory. A posting is read outside the mailbox, so it counts from the start. */
  get bytes(): number {
    return (this.chain.mission?.terms.posting.size ?? 0) + this.#named.size * DIGEST_CHARS;
  }

  /** Spares the reads of what a command has just brought. `outputs` are kept for one check. */
  remember(posting: Posting, outputs?: ReadonlyMap<string, Uint8Array>): void {
    this.#posting = posting;
    this.#outputs = outputs;
  }

  /** The small outputs that came with the latest submission here, by digest, and only once. */
  takeOutputs(): ReadonlyMap<string, Uint8Array> | undefined {
    const outputs = this.#outputs;
    this.#outputs = undefined;
    return outputs;
  }

  /** The posting of an open mission, which cannot be without it. */
  async posting(): Promise<Posting> {
    return this.#posting ??= await readPosting(this.chain.mission!.terms, this.read);
  }

  /** The posting, or what is left of it if some instance has removed it. */
  async shownPosting(): Promise<Posting> {
    const { terms } = this.chain.mission!;
    if (await this.fileStore.has(terms.posting.digest)) return await this.posting();
    this.#posting = undefined;
    return removedPosting(terms);
  }

  /** The digests that the events in memory name, or named before a folder was removed. */
  async #allNamed(): Promise<ReadonlySet<string>> {
    const { events } = this.chain;
    for (; this.#eventsRead < events.length; this.#eventsRead++) {
      const files = await allFilesOfCommand(
        events[this.#eventsRead]!.command.payload.body,
        this.read,
      );
      for (const { file } of files) this.#named.add(file.digest);
    }
    return this.#named;
  }

  /** Throws unless anyone who can read the mission may have this file now. */
  async expectVisible(digest: Digest): Promise<void> {
    const { stage, terms } = this.chain.mission!;
    if (!(await this.#allNamed()).has(digest)) throw noSuchFile(digest);
    if (stage.phase === "closed" || !terms.sealed.some(({ file }) => file.digest === digest)) {
      return;
    }
    throw new GuildError("sealed", "That file is the mission's hidden sample.", {
      where: digest,
      next: "Ask again once the mission has closed.",
    });
  }
}

export function noSuchFile(digest: Digest): GuildError {
  return new GuildError("not_found", "The mission has no such file, or it was removed.", {
    where: digest,
    next: "Take a digest from the mission's inputs or submissions.",
  });
}
