import { filesOfCommand } from "../../protocol/mission/files.ts";
import type { MissionId } from "../../protocol/mission/names.ts";
import type { Mission } from "../../protocol/mission/state.ts";
import type { Context } from "../context.ts";
import { StoredLog } from "../log/stored_log.ts";
import { unchanged } from "../runtime/store.ts";
import { BatchRecord } from "./batch_record.ts";
import { batchMissionIds } from "./batches.ts";
import type { Missions } from "./missions.ts";
import { removalKey, type Removals } from "./removals.ts";
import { sourcesKey, sourcesOf } from "./shared_inputs.ts";

const RETENTION_KEY = ["retention"];
const PASS_MS = 600_000;
const MISSIONS_A_STEP = 100;

/** The log lists missions as they close, so one position says which have had their turn. */
interface Progress {
  readonly next: number;
  readonly passedAt: number;
}

/** For each mission of a batch, the others that still read inputs from it. */
type Readers = Map<MissionId, Set<MissionId>>;

interface Pass {
  readonly closedBy: number;
  readonly batches: Map<string, Readers>;
  expired: number;
}

/**
 * Removes the files of missions that closed long ago, as the operator could by hand: each leaves a
 * tombstone, so the dossier still audits as far as it can. Every step is safe to take twice.
 */
export class Retention {
  #lookedAt = -Infinity;

  constructor(
    private readonly context: Context,
    private readonly missions: Missions,
    private readonly removals: Removals,
    private readonly keepMs: number | undefined,
    private readonly closing: AbortSignal,
  ) {}

  /** Makes a pass, unless some instance lately has. */
  async passIfDue(): Promise<void> {
    const { store, now } = this.context;
    const at = now();
    if (this.keepMs === undefined || Math.abs(at - this.#lookedAt) < PASS_MS) return;
    this.#lookedAt = at;
    const stored = await store.get<Progress>(RETENTION_KEY);
    const { next = 0, passedAt } = stored.value ?? {};
    if (passedAt !== undefined && Math.abs(at - passedAt) < PASS_MS) return;
    const writes = [{ key: RETENTION_KEY, value: { next, passedAt: at } }];
    if (!await store.commit({ checks: [unchanged(stored)], writes })) return;
    // A deletion cannot be undone, so two passes must agree that the time has come.
    if (passedAt !== undefined) await this.pass(Math.min(at, passedAt) - this.keepMs);
  }

  /** Removes the files of the missions that had closed by a time, and says how many they were. */
  async pass(closedBy: number): Promise<number> {
    const { store } = this.context;
    const pass: Pass = { closedBy, batches: new Map(), expired: 0 };
    let next = (await store.get<Progress>(RETENTION_KEY)).value?.next ?? 0;
    for (let more = true; more;) {
      const ids = await new StoredLog(store).missions(next, MISSIONS_A_STEP);
      more = ids.length === MISSIONS_A_STEP;
      for (const id of ids) {
        if (this.closing.aborted || !await this.#expire(id, pass)) {
          more = false;
          break;
        }
        next++;
      }
      await this.#saveProgress(next);
    }
    return pass.expired;
  }

  #saveProgress(next: number): Promise<void> {
    const { store, now } = this.context;
    return store.transact(async () => {
      const stored = await store.get<Progress>(RETENTION_KEY);
      const value = { passedAt: now(), ...stored.value, next };
      const writes = next > (stored.value?.next ?? 0) ? [{ key: RETENTION_KEY, value }] : [];
      return { checks: [unchanged(stored)], writes, result: undefined };
    });
  }

  /** False if it is too early. A mission whose inputs others read goes with the last of them. */
  async #expire(id: MissionId, pass: Pass): Promise<boolean> {
    const { store } = this.context;
    const { mission, events } = (await this.missions.read(id)).chain;
    if (mission!.stage.phase !== "closed" || events.at(-1)!.at > pass.closedBy) return false;
    const readers = await this.#readersIn(mission!, pass);
    if (readers?.get(id)?.size) return true;
    await this.#erase(id);
    pass.expired++;
    if (!readers) return true;
    for (const source of await sourcesOf(store, id)) {
      readers.get(source)?.delete(id);
      await this.#expire(source, pass);
    }
    await store.commit({ writes: [{ key: sourcesKey(id) }] });
    return true;
  }

  async #readersIn({ requester, terms }: Mission, pass: Pass): Promise<Readers | undefined> {
    if (!terms.batch) return undefined;
    const { store } = this.context;
    const name = `${requester.agent} ${terms.batch.name}`;
    if (pass.batches.has(name)) return pass.batches.get(name);
    // From here on no post shares what the batch has stored, so the readers can only get fewer.
    await new BatchRecord(store, requester.agent, terms.batch.name).endSharing();
    const ids = await Array.fromAsync(batchMissionIds(store, requester.agent, terms.batch.name));
    const readers: Readers = new Map();
    for (
      const [index, entry] of (await store.getMany<MissionId[]>(ids.map(sourcesKey))).entries()
    ) {
      for (const source of entry.value ?? []) {
        readers.set(source, (readers.get(source) ?? new Set()).add(ids[index]!));
      }
    }
    pass.batches.set(name, readers);
    return readers;
  }

  /** Leaves the mission's text, which has its title and rules. A folder goes with its listing. */
  async #erase(id: MissionId): Promise<void> {
    const { store, signals } = this.context;
    const { chain, files: { fileStore } } = await this.missions.read(id);
    const named = chain.events.flatMap(({ command }) => filesOfCommand(command.payload.body));
    const digests = new Set(named.map(({ file }) => file.digest));
    digests.delete(chain.mission!.terms.posting.digest);
    for (const digest of digests) {
      const key = removalKey(id, digest);
      await store.transact(async () => {
        if ((await store.get(key)).value) return { writes: [], result: undefined };
        const { checks, writes } = await fileStore.erasure(digest);
        return {
          checks: [...checks, { key, versionstamp: null }],
          writes: [...writes, { key, value: await this.removals.byOperator(id, digest) }],
          result: undefined,
        };
      });
    }
    await this.missions.run(id, (actor) => actor.sweep(Infinity));
    signals.announce([`mission ${id}`]);
  }
}
