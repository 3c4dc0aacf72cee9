import { GuildError } from "../protocol/errors.ts";
import { LIMITS } from "../protocol/limits.ts";
import { deliveredOf } from "../protocol/mission/judge.ts";
import type { MissionId } from "../protocol/mission/names.ts";
import type { Mission } from "../protocol/mission/state.ts";
import { type Authored, filesOfEvents, type Tombstone } from "../protocol/mission/tombstone.ts";
import type { Digest } from "../protocol/trust/digest.ts";
import { sign } from "../protocol/trust/signing.ts";
import { titleKey } from "./board.ts";
import type { Context } from "./context.ts";
import type { MissionActor } from "./mission/actor.ts";
import { noSuchFile } from "./mission/files.ts";
import type { Missions } from "./mission/missions.ts";
import { endsAt } from "./runtime/chains.ts";
import { busy } from "./runtime/store.ts";
import { timer } from "./runtime/timers.ts";

const CONFLICT_RETRIES = 10;

/** Takes prose and files out of storage, and leaves a tombstone for each. */
export class Removals {
  constructor(private readonly context: Context, private readonly missions: Missions) {}

  async list(id: MissionId): Promise<Tombstone[]> {
    const entries = await Array.fromAsync(
      this.context.store.list<Tombstone>({ prefix: ["removal", id] }),
    );
    return entries.map(({ value }) => value);
  }

  /** The operator's tombstone, which the hall signs. */
  byOperator(mission: MissionId, file: Digest): Promise<Tombstone> {
    const { signer, now } = this.context;
    return sign(signer, "removal", {
      hall: signer.id,
      mission,
      signer: signer.id,
      at: now(),
      file,
    });
  }

  /** Carries out a tombstone whose signature was verified, and gives the one that stands. */
  async remove(tombstone: Tombstone): Promise<Tombstone> {
    const { mission: id, file } = tombstone.payload;
    await this.missions.read(id);
    return await this.missions.run(id, async (actor) => {
      const standing = await this.#bury(actor, tombstone);
      // The hall's reasons quote the files that they are about, so they go with any of them.
      const files = await filesOfEvents(actor.chain.events, actor.files.read);
      if (
        files.some((each) => each.file.digest === file && !["note", "reasons"].includes(each.use))
      ) {
        for (const { file } of files.filter(({ author }) => author === actor.chain.hall)) {
          await this.#bury(actor, await this.byOperator(id, file.digest));
        }
      }
      // A folder's files are named by nothing once its listing is gone.
      if (actor.chain.mission!.stage.phase === "closed") await actor.sweep(Infinity);
      return standing;
    });
  }

  async #bury(actor: MissionActor, tombstone: Tombstone): Promise<Tombstone> {
    const { store, signals, now } = this.context;
    const { mission: id, file, signer } = tombstone.payload;
    const key = ["removal", id, file];
    for (let tries = 0; tries < CONFLICT_RETRIES; tries++) {
      await actor.keepTime();
      const earlier = await this.list(id);
      const standing = earlier.find(({ payload }) => payload.file === file);
      if (standing) return standing;
      const { chain, files: { shelf, read } } = actor;
      const mission = chain.mission!;
      const uses = (await filesOfEvents(chain.events, read)).filter((each) =>
        each.file.digest === file
      );
      expectRemovable(mission, tombstone, uses[0], earlier.length);

      const erasure = await shelf.erasure(file);
      const checks = [...erasure.checks, { key, versionstamp: null }];
      const writes = [
        ...erasure.writes,
        { key, value: tombstone },
        timer(now() + LIMITS.unusedFileMs, "sweep", id),
      ];
      if (file === mission.terms.posting.digest) writes.push({ key: titleKey(id) });
      const committed = isNeeded(mission, uses)
        ? await actor.commitOwn({ type: "abandon", file, by: signer }, { checks, writes })
        : await store.commit({ checks: [...checks, endsAt(id, chain.events.length)], writes });
      if (!committed) continue;
      signals.announce([`mission ${id}`, "board"]);
      return tombstone;
    }
    throw busy("Too many others are changing this mission.");
  }
}

function expectRemovable(
  { hall }: Mission,
  { payload }: Tombstone,
  first: Authored | undefined,
  removals: number,
): void {
  if (!first) throw noSuchFile(payload.file);
  if (payload.signer === hall) return;
  if (payload.signer !== first.author) {
    throw new GuildError(
      "not_author",
      "Only the one who sent this, or the operator, may remove it.",
      {
        where: payload.file,
        next: "Ask them.",
      },
    );
  }
  if (removals < LIMITS.removals) return;
  throw new GuildError(
    "limit_reached",
    `The limit of ${LIMITS.removals} removals in a mission is reached.`,
    {
      next: "Remove a whole folder by its listing, or ask the operator.",
    },
  );
}

/** Whether an open mission could not go on without the file that has these uses. */
function isNeeded(mission: Mission, uses: readonly Authored[]): boolean {
  const delivered = [...deliveredOf(mission).values()].map(({ digest }) => digest);
  return mission.stage.phase !== "closed" &&
    uses.some(({ use, file }) =>
      use === "output" ? delivered.includes(file.digest) : use !== "note" && use !== "reasons"
    );
}
