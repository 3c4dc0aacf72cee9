import { noSuchMission } from "../../protocol/mission/decide.ts";
import type { MissionId } from "../../protocol/mission/names.ts";
import type { Terms } from "../../protocol/mission/terms.ts";
import { Mailboxes } from "../runtime/mailbox.ts";
import { MissionActor, type MissionServices } from "./actor.ts";

/** The mission actors of this instance. */
export class Missions extends Mailboxes<MissionId, MissionActor> {
  /** The reads that have not begun. All who ask before one does can share it. */
  readonly #reads = new Map<MissionId, Promise<MissionActor>>();

  constructor(services: MissionServices) {
    super(
      async (id) => {
        const actor = new MissionActor(services, id);
        await actor.catchUp();
        return actor;
      },
      services.now,
      (actor) => actor.bytes,
      ({ chain }) => chain.mission?.stage.phase === "closed",
    );
  }

  /** A mission's terms, if it exists. They never change, so those in memory need no read. */
  termsOf(id: MissionId): Promise<Terms | undefined> {
    return this.run(id, async (actor) => {
      if (!actor.chain.mission) await actor.catchUp();
      return actor.chain.mission?.terms;
    });
  }

  /** The actor of a mission that exists, with every event that was durable when this was called. */
  read(id: MissionId): Promise<MissionActor> {
    // Every event wakes every watcher. Apart, their reads would fill the mailbox against commands.
    const shared = this.#reads.get(id);
    if (shared) return shared;
    const begin = (): unknown => this.#reads.get(id) === read && this.#reads.delete(id);
    const read: Promise<MissionActor> = this.run(id, async (actor) => {
      begin();
      await actor.catchUp();
      if (!actor.chain.mission) throw noSuchMission(id);
      return actor;
    });
    this.#reads.set(id, read);
    read.catch(begin);
    return read;
  }
}
