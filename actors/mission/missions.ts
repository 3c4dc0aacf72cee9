import { noSuchMission } from "../../protocol/mission/decide.ts";
import type { MissionId } from "../../protocol/mission/names.ts";
import { Mailboxes } from "../runtime/mailbox.ts";
import { MissionActor, type MissionServices } from "./actor.ts";

/** The mission actors of this instance. */
export class Missions extends Mailboxes<MissionId, MissionActor> {
  constructor(services: MissionServices) {
    super(async (id) => {
      const actor = new MissionActor(services, id);
      await actor.catchUp();
      return actor;
    }, services.now);
  }

  /** The actor of a mission that exists, with every event that was durable when this was called. */
  read(id: MissionId): Promise<MissionActor> {
    return this.run(id, async (actor) => {
      await actor.catchUp();
      if (!actor.chain.mission) throw noSuchMission(id);
      return actor;
    });
  }
}
