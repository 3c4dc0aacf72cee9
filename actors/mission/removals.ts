import { GuildError } from "../../protocol/errors.ts";
import { LIMITS } from "../../protocol/limits.ts";
import type { Chain } from "../../protocol/mission/chain.ts";
import type { MissionId } from "../../protocol/mission/names.ts";
import type { Mission } from "../../protocol/mission/state.ts";
import { rolesBefore } from "../../protocol/mission/terms.ts";
import {
  type Authored,
  filesOfEvents,
  isNeeded,
  type Tombstone,
} from "../../protocol/mission/tombstone.ts";
import type { Digest } from "../../protocol/trust/digest.ts";
import type { AgentId } from "../../protocol/trust/keys.ts";
import { sign } from "../../protocol/trust/signing.ts";
import { titleKey } from "./board.ts";
import type { Context } from "../context.ts";
import type { MissionActor } from "./actor.ts";
import { noSuchFile } from "./files.ts";
import type { Missions } from "./missions.ts";
import { endsAt } from "../runtime/chains.ts";
import { busy } from "../runtime/store.ts";
import { type Timer, timer } from "../runtime/timers.ts";
import type { Transaction } from "../runtime/commits.ts";
import { BatchRecord } from "./batch_record.ts";
import { batchMissionIds } from "./batches.ts";

const CONFLICT_RETRIES = 10;
/** A removal from a batch that is not done after this long is taken up by any instance. */
const RESUME_MS = 60_000;

/** What else a tombstone's commit checks and writes. It is asked for on each try. */
type Addition = () => Promise<Transaction>;

export function removalKey(id: MissionId, file: Digest): Deno.KvKey {
  return ["removal", id, file];
}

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
    const { store, now } = this.context;
    const { mission: id, file } = tombstone.payload;
    const { requester, terms } = (await this.missions.read(id)).chain.mission!;
    if (!terms.batch) return await this.#removeFrom(tombstone);
    const batch = new BatchRecord(store, requester.agent, terms.batch.name);
    const rest = timer(now() + RESUME_MS, "removal", `${id} ${file}`);
    const standing = await this.#removeFrom(tombstone, async () => {
      const { checks, writes } = await batch.addRemoval(file);
      return { checks, writes: [...writes, rest] };
    });
    if ((await store.get(batch.key("removed", file))).value) {
      await this.removeFromBatch({ key: rest.key, subject: `${id} ${file}` });
    }
    return standing;
  }

  /**
   * Removes a file of one mission's inputs from each mission of its batch that has it in an input,
   * since they may share the stored copy. Its timer sees it through if the hall stops midway.
   */
  async removeFromBatch({ key, subject }: Pick<Timer, "key" | "subject">): Promise<void> {
    const { store } = this.context;
    const [first, file] = subject.split(" ") as [MissionId, Digest];
    const { requester, terms } = (await this.missions.read(first)).chain.mission!;
    for await (const id of batchMissionIds(store, requester.agent, terms.batch!.name)) {
      const { chain, files } = await this.missions.read(id);
      const named = await filesOfEvents(chain.events.slice(0, 1), files.read);
      if (named.some((each) => each.file.digest === file && isInput(each))) {
        await this.#removeFrom(await this.byOperator(id, file));
      }
    }
    await store.commit({ writes: [{ key }] });
  }

  async #removeFrom(tombstone: Tombstone, ifInput?: Addition): Promise<Tombstone> {
    const { mission: id, file } = tombstone.payload;
    await this.missions.read(id);
    return await this.missions.run(id, async (actor) => {
      const standing = await this.#storeTombstone(actor, tombstone, ifInput);
      const files = await filesOfEvents(actor.chain.events, actor.files.read);
      for (const reasons of reasonsQuoting(actor.chain, files, file)) {
        await this.#storeTombstone(actor, await this.byOperator(id, reasons));
      }
      // A folder's files are named by nothing once its listing is gone.
      if (actor.chain.mission!.stage.phase === "closed") await actor.sweep(Infinity);
      return standing;
    });
  }

  async #storeTombstone(
    actor: MissionActor,
    tombstone: Tombstone,
    ifInput?: Addition,
  ): Promise<Tombstone> {
    const { store, signals, now } = this.context;
    const { mission: id, file, signer } = tombstone.payload;
    const key = removalKey(id, file);
    for (let tries = 0; tries < CONFLICT_RETRIES; tries++) {
      await actor.keepTime();
      const { value: standing } = await store.get<Tombstone>(key);
      const { chain, files: { fileStore, read } } = actor;
      const mission = chain.mission!;
      const uses = (await filesOfEvents(chain.events, read)).filter((each) =>
        each.file.digest === file
      );
      // Once its folder is gone, a removed file is known only by its tombstone.
      expectEntitled(mission, tombstone, uses[0]?.author ?? standing?.payload.signer);
      if (standing) return standing;
      if (signer !== chain.hall) expectRoom(await this.list(id), signer);

      const erasure = await fileStore.erasure(file);
      const added = uses.some(isInput) ? await ifInput?.() : undefined;
      const checks = [...erasure.checks, ...added?.checks ?? [], { key, versionstamp: null }];
      const writes = [
        ...erasure.writes,
        ...added?.writes ?? [],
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

function isInput({ use }: Authored): boolean {
  return use === "input" || use === "listing";
}

function expectEntitled(
  { hall }: Mission,
  { payload }: Tombstone,
  author: AgentId | undefined,
): void {
  if (!author) throw noSuchFile(payload.file);
  if (payload.signer === hall || payload.signer === author) return;
  const message = "Only the one who sent this, or the operator, may remove it.";
  throw new GuildError("not_author", message, { where: payload.file, next: "Ask them." });
}

/** Each agent has its own count, so that none can use up another's right to remove a secret. */
function expectRoom(earlier: readonly Tombstone[], signer: AgentId): void {
  if (earlier.filter(({ payload }) => payload.signer === signer).length < LIMITS.removals) return;
  const message = `One agent may remove ${LIMITS.removals} things from a mission.`;
  throw new GuildError("limit_reached", message, {
    next: "Remove a whole folder by its listing, or ask the operator.",
  });
}

/** The hall's reasons quote what its rules read, so those that could have read a file go with it. */
function reasonsQuoting(chain: Chain, files: readonly Authored[], digest: Digest): Digest[] {
  const { roles } = chain.mission!.terms;
  const readByAll = files.some(({ file, use }) =>
    file.digest === digest && !["output", "note", "reasons"].includes(use)
  );
  const holding = new Set<string>();
  const quoting: Digest[] = [];
  for (const fact of chain.events.flatMap(({ facts }) => facts)) {
    if (fact.type === "submitted") {
      if (fact.outputs.some(({ file }) => file.digest === digest)) holding.add(fact.role);
      else holding.delete(fact.role);
    }
    if (fact.type !== "checked" || fact.by !== chain.hall || !fact.reasons) continue;
    const role = roles.find(({ name }) => name === fact.role)!;
    const couldRead = [role, ...rolesBefore(roles, role)].some(({ name }) => holding.has(name));
    if (readByAll || couldRead) quoting.push(fact.reasons.digest);
  }
  return quoting;
}
