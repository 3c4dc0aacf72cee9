import { unless } from "../../protocol/errors.ts";
import { noSuchMission } from "../../protocol/mission/decide.ts";
import { needsOf } from "../../protocol/mission/guard.ts";
import type { Mission } from "../../protocol/mission/state.ts";
import type { MissionId } from "../../protocol/mission/names.ts";
import type { Needs } from "../../protocol/versions.ts";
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

  /** What a client must know to read a mission now, if it exists. */
  async needsOf(id: MissionId): Promise<Needs | undefined> {
    const actor = await this.read(id).catch(unless("not_found"));
    return actor ? needsOf(actor.chain.mission!) : undefined;
  }

  /** The same as `read`, but without asking KV if the mission in memory `willDo`. */
  async readUnless(id: MissionId, willDo: (mission: Mission) => boolean): Promise<MissionActor> {
    const actor = this.peek(id);
    return actor?.chain.mission && willDo(actor.chain.mission) ? actor : await this.read(id);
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
