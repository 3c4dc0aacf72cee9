import { base64 } from "@scure/base";
import { GuildError, invalid } from "../../protocol/errors.ts";
import { LIMITS } from "../../protocol/limits.ts";
import type { ParsedOf, SentFile } from "../../protocol/manifest/operations.ts";
import type { MissionId } from "../../protocol/mission/names.ts";
import { contentOf } from "../../protocol/mission/note.ts";
import { holderOf, type Mission } from "../../protocol/mission/state.ts";
import { patchTargetOf } from "../../protocol/mission/patch_stack.ts";
import { type FileScan, refuseExposures, scanOutgoing } from "../../protocol/safety/boundary.ts";
import { digestOfFile } from "../../protocol/trust/digest.ts";
import type { AgentId } from "../../protocol/trust/keys.ts";
import type { Space } from "../admin/space.ts";
import type { Context } from "../context.ts";
import type { Missions } from "./missions.ts";
import type { FileStore, StorageUsage, StoredFile, Upload } from "../runtime/file_store.ts";
import { type Timer, timer } from "../runtime/timers.ts";
import { Waivers } from "../../protocol/safety/waivers.ts";
import type { Posting } from "../../protocol/mission/posting_schema.ts";
import { marksOf } from "./file_marks.ts";

/** Up to here a scan costs less than sending it to a checker. */
export const SCAN_IN_PLACE_BYTES = 32 * 1024;
/** Sweeps are rounded up to this, so that a run of uploads shares one timer. */
const SWEEP_STEP_MS = 600_000;

/** Files on their way into a mission, and the sweeping of those that never got there. */
export class Uploads {
  /** Two uploads to one store would only fail each other's commits, so they take turns. */
  readonly #turns = new WeakMap<FileStore, Promise<unknown>>();

  constructor(
    private readonly context: Context,
    private readonly missions: Missions,
    private readonly space: Space,
  ) {}

  /** Stores an upload whose signature was verified. */
  async store({ upload, contents }: ParsedOf<"file.upload">): Promise<StorageUsage> {
    const { mission: id, signer } = upload.payload;
    const { chain, files: stored } = await this.missions.run(id, async (actor) => {
      await actor.catchUp();
      return actor;
    });
    const { mission } = chain;
    if (mission) expectWorking(mission, signer);
    const totalBytes = bytesIn(upload.payload.files);
    if (totalBytes > LIMITS.uploadBytes) {
      throw new GuildError("too_large", `An upload holds ${LIMITS.uploadBytes} bytes at most.`, {
        where: "files",
        next: "Send the files in several uploads.",
      });
    }
    using _room = await this.space.reserve(mission ? "open" : "new", totalBytes);
    const files = await this.#vet(
      upload.payload.files,
      contents,
      mission && await stored.posting(),
    );
    const at = this.context.now();
    const sweepAt = Math.ceil((at + LIMITS.unusedFileMs) / SWEEP_STEP_MS) * SWEEP_STEP_MS;
    const { fileStore } = stored;
    const admit: Upload["admit"] = (usages) => {
      if (!mission && Object.keys(usages).length > 1) throw notUploader(id);
      expectWithinMissionLimits(usages[signer]!);
    };
    const put = (): Promise<StorageUsage> =>
      fileStore.put({ files, by: signer, at, admit }, [timer(sweepAt, "sweep", id)]);
    const turn = this.#turns.get(fileStore)?.then(put) ?? put();
    this.#turns.set(fileStore, turn.catch(() => {}));
    return await turn;
  }

  /** The files that came with a command, which its own commit stores. It has passed its precheck. */
  async carried(
    files: NonNullable<ParsedOf<"mission.send">["files"]>,
    by: AgentId,
    posting: Posting | undefined,
  ): Promise<Upload> {
    if (bytesIn(files) > LIMITS.carriedBytes) {
      throw new GuildError("too_large", `A command carries ${LIMITS.carriedBytes} bytes at most.`, {
        where: "files",
        next: "Upload the files first.",
      });
    }
    await this.space.expectRoom(posting ? "open" : "new", bytesIn(files));
    return {
      files: await this.#vet(files, files.map(({ content }) => content), posting),
      by,
      at: this.context.now(),
      admit: (usages) => expectWithinMissionLimits(usages[by]!),
    };
  }

  async sweep({ key, subject }: Timer): Promise<void> {
    const { store, now } = this.context;
    await this.missions.run(
      subject as MissionId,
      (actor) => actor.sweep(now() - LIMITS.unusedFileMs),
    );
    await store.commit({ writes: [{ key }] });
  }

  async #vet(
    files: readonly SentFile[],
    contents: readonly string[],
    posting: Posting | undefined,
  ): Promise<StoredFile[]> {
    const decoded = await Promise.all(files.map(async (file, index) => {
      const bytes = decode(contents[index]);
      if (bytes?.length === file.size && await digestOfFile(bytes) === file.digest) {
        return { ...file, bytes };
      }
      const message = "is not the base64 of the file with the signed digest and size";
      throw invalid("The upload", [{ where: `contents[${index}]`, message }]);
    }));
    const outgoing = decoded.map(({ name, bytes, salted, public: declared, waived }) => ({
      name,
      bytes: salted ? contentOf(bytes, "A salted file") : bytes,
      public: declared,
      waived,
      target: posting && !salted ? patchTargetOf(posting, name) : undefined,
    }));
    // A small patch may inflate to a large file.
    const isCheap = bytesIn(files) <= SCAN_IN_PLACE_BYTES && !outgoing.some(({ target }) => target);
    const { scan, checker } = this.context;
    const scans: FileScan[] = scan === "off" || isCheap
      ? outgoing.map((file) => scanOutgoing(file, scan, new Waivers()))
      : await checker.run("scan", { files: outgoing, scan, allow: posting?.scan?.allow });
    refuseExposures(scans.flatMap(({ exposures }) => exposures));
    const distinct = new Map<string, StoredFile>();
    for (const [index, { digest, bytes, salted }] of decoded.entries()) {
      const marks = [
        ...marksOf(scans[index]!, outgoing[index]!.target),
        ...salted ? ["salted"] : [],
      ];
      distinct.set(digest, { digest, bytes, marks });
    }
    return [...distinct.values()];
  }
}

export function bytesIn(files: readonly SentFile[]): number {
  return files.reduce((sum, { size }) => sum + size, 0);
}

function decode(text: string | undefined): Uint8Array | undefined {
  try {
    return base64.decode(text!);
  } catch {
    return undefined;
  }
}

function expectWorking(mission: Mission, agent: AgentId): void {
  const works = mission.roles.some((role) =>
    holderOf(role) === agent && role.state.status === "working"
  );
  if (!works) throw notUploader(mission.id);
}

function notUploader(id: MissionId): GuildError {
  return new GuildError("not_role_holder", "Cannot upload: you are not at work on a role here.", {
    where: `mission ${id}`,
    next: "Upload inputs before posting, and outputs while you hold a role that is at work.",
  });
}

function expectWithinMissionLimits({ bytes, files }: StorageUsage): void {
  if (bytes <= LIMITS.partyBytes && files <= LIMITS.partyFiles) return;
  const quota = `${LIMITS.partyBytes} bytes and ${LIMITS.partyFiles} files`;
  throw new GuildError("limit_reached", `A party may store ${quota} in one mission.`, {
    where: "files",
    next: "Send less. Uploads that no command uses are swept after an hour, and refunded.",
  });
}
