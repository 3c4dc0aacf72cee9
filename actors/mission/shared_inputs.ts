import { GuildError } from "../../protocol/errors.ts";
import { LIMITS } from "../../protocol/limits.ts";
import type { ParsedOf } from "../../protocol/manifest/operations.ts";
import { allFilesOfCommand, type NamedFile, type ReadFile } from "../../protocol/mission/files.ts";
import type { MissionId } from "../../protocol/mission/names.ts";
import type { Posting } from "../../protocol/mission/posting_schema.ts";
import { fingerprintOf } from "../../protocol/mission/shared_input.ts";
import type { Terms } from "../../protocol/mission/terms.ts";
import type { AgentId } from "../../protocol/trust/keys.ts";
import type { Context } from "../context.ts";
import type { Transaction, Write } from "../runtime/commits.ts";
import type { StorageUsage } from "../runtime/file_store.ts";
import type { Store } from "../runtime/store.ts";
import { BatchRecord } from "./batch_record.ts";

// An input stays in the store of the first mission of a batch that has it, whose chain keeps it
// from being swept. Later missions only note which stores to read as well.

/** Under an input's fingerprint. */
interface StoredInput extends StorageUsage {
  readonly mission: MissionId;
  /** How many removals the batch had seen. Any later one may have taken a part of it. */
  readonly removals: number;
}

export function sourcesKey(id: MissionId): Deno.KvKey {
  return ["sources", id];
}

/** The other missions that store some of this one's inputs. */
export async function sourcesOf(store: Store, id: MissionId): Promise<MissionId[]> {
  return (await store.get<MissionId[]>(sourcesKey(id))).value ?? [];
}

/** Those of the fingerprints whose inputs a mission of the batch need not upload. */
export async function storedInputs(
  store: Store,
  { agent, name, fingerprints }: ParsedOf<"batch.inputs">,
): Promise<string[]> {
  const batch = new BatchRecord(store, agent, name);
  const asked = fingerprints.split(",");
  const found = await lookUp(store, batch, asked, (await batch.counts()).removals);
  return asked.filter((_, index) => found[index]);
}

async function lookUp(
  store: Store,
  batch: BatchRecord,
  fingerprints: readonly string[],
  removals: number,
): Promise<(StoredInput | undefined)[]> {
  const keys = fingerprints.map((each) => batch.key("input", each));
  return (await store.getMany<StoredInput>(keys))
    .map(({ value }) => value?.removals === removals ? value : undefined);
}

/** How a post that is being admitted joins its batch. */
export interface BatchPost {
  /** The files that must have been uploaded for this mission itself. */
  readonly files: NamedFile[];
  readonly sources: MissionId[];
  transaction(): Promise<Required<Transaction>>;
}

/** `read` gives the mission's own uploads. */
export async function batchPostOf(
  { store, scan }: Context,
  { id, requester, terms, posting }: {
    id: MissionId;
    requester: AgentId;
    terms: Terms;
    posting: Posting;
  },
  read: ReadFile,
): Promise<BatchPost> {
  const { name, task } = terms.batch!;
  const batch = new BatchRecord(store, requester, name);
  const { removals } = await batch.counts();
  const inputs = terms.inputs.filter(({ kind }) => kind !== "git");
  const fingerprints = inputs.map((input) => fingerprintOf(input, posting, scan));
  const found = await lookUp(store, batch, fingerprints, removals);

  const filesOf = (inputs: Terms["inputs"]): Promise<NamedFile[]> =>
    allFilesOfCommand({ type: "post", terms: { ...terms, inputs } }, read);
  let shared = found.filter((each) => each !== undefined);
  let files = await filesOf(inputs.filter((_, index) => !found[index]));
  // Sharing must not let a mission, and so its dossier, grow past what could have been uploaded.
  if (!fitsOneParty([usageOf(files), ...shared])) [shared, files] = [[], await filesOf(inputs)];
  if (removals > 0) expectNoneRemoved(files, await batch.removed());

  const sources = [...new Set(shared.map(({ mission }) => mission))];
  const writes: Write[] = sources.length > 0 ? [{ key: sourcesKey(id), value: sources }] : [];
  for (const [index, input] of inputs.entries()) {
    if (found[index]) continue;
    const its = files.filter(({ name }) => name.split("/")[0] === input.name);
    const value: StoredInput = { mission: id, removals, ...usageOf(its) };
    writes.push({ key: batch.key("input", fingerprints[index]!), value });
  }
  return {
    files,
    sources,
    async transaction(): Promise<Required<Transaction>> {
      const counted = await batch.addMission(task, removals);
      return { checks: counted.checks, writes: [...counted.writes, ...writes] };
    },
  };
}

function usageOf(files: readonly NamedFile[]): StorageUsage {
  const sizes = [...new Map(files.map(({ file }) => [file.digest, file.size])).values()];
  return { files: sizes.length, bytes: sizes.reduce((sum, size) => sum + size, 0) };
}

function fitsOneParty(usages: readonly StorageUsage[]): boolean {
  return usages.reduce((sum, { bytes }) => sum + bytes, 0) <= LIMITS.partyBytes &&
    usages.reduce((sum, { files }) => sum + files, 0) <= LIMITS.partyFiles;
}

/** A batch that is still being posted would otherwise bring a leaked file back. */
function expectNoneRemoved(files: readonly NamedFile[], removed: ReadonlySet<string>): void {
  const { name } = files.find(({ file }) => removed.has(file.digest)) ?? {};
  if (name === undefined) return;
  throw new GuildError("unsafe_content", `${name} was removed from this batch.`, {
    where: name,
    next: "Leave it out, or post under another batch's name.",
  });
}
