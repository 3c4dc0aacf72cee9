import type { Hall } from "../protocol/manifest/hall.ts";
import type { Acknowledgement } from "../protocol/mission/acknowledgement.ts";
import type { MissionId } from "../protocol/mission/names.ts";
import type { AgentId } from "../protocol/trust/keys.ts";
import { Mirror } from "./mirror.ts";

const MOST_MIRRORS = 64;

/** The mirrors that an agent has used most recently, so that a mission is not replayed each time. */
export class MirrorCache {
  readonly #mirrors = new Map<MissionId, Promise<Mirror>>();

  /** `kept` gives a mission's stored acknowledgements, if the agent stores any. */
  constructor(
    private readonly hall: Hall,
    private readonly hallKey: AgentId,
    private readonly kept: (id: MissionId) => Promise<Acknowledgement[]> | undefined,
  ) {}

  async synced(id: MissionId): Promise<Mirror> {
    const opening = this.#mirrors.get(id) ?? this.#open(id);
    this.#mirrors.delete(id);
    this.#mirrors.set(id, opening);
    if (this.#mirrors.size > MOST_MIRRORS) this.#mirrors.delete(this.#mirrors.keys().next().value!);
    let mirror = await opening;
    if (mirror.isRolledBack) {
      // As after a restart, the hall is now held only to the acknowledgements that are kept.
      const reopening = this.#open(id, mirror.kept);
      this.#mirrors.set(id, reopening);
      mirror = await reopening;
    }
    await mirror.sync();
    return mirror;
  }

  async #open(id: MissionId, remembered: Acknowledgement[] = []): Promise<Mirror> {
    const { hall, hallKey } = this;
    const kept = await this.kept(id) ?? remembered;
    return new Mirror(hall, hallKey, id, kept.filter(({ payload }) => payload.hall === hallKey));
  }
}
