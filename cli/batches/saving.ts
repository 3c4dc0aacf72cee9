import { join } from "node:path";
import type { Agent } from "../../client/agent.ts";
import type { BatchState } from "../../client/hire/batch.ts";
import { slugOf } from "../../client/hire/rows.ts";
import { isTable, joinOutputs, type ShardOutput } from "../../client/hire/split/join.ts";
import { whatWentWrong } from "../../client/hire/what_went_wrong.ts";
import { witnessReceipt } from "../../client/log_witness.ts";
import { GuildError, isRefusal } from "../../protocol/errors.ts";
import { mustRead } from "../../protocol/mission/files.ts";
import type { MissionId } from "../../protocol/mission/names.ts";
import { counted } from "../../protocol/rules/reasons.ts";
import { keyField } from "../../protocol/rules/records/keys.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { digestOfJson, hexOf } from "../../protocol/trust/digest.ts";
import { writeInside } from "../files/confined_access.ts";
import { Home } from "../home/home.ts";
import { saveGitForms, saveOutputs } from "../output/save_outputs.ts";

const PLAIN_NAME =
  /^(?!(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$))[a-z0-9](?:[\w.-]{0,62}[a-z0-9])?$/i;

/** What is kept of a closed mission. */
export interface Saved {
  /** By its own chain, whatever the hall's index says. */
  readonly outcome: string;
  readonly outputs: Record<string, string>;
  readonly receipt: string;
  readonly wentWrong: string[];
  readonly notes: string[];
}

/** A folder's name for the task `id` that is safe on every system, and that no other of `ids` gets. */
export function folderNameOf(id: string, ids: readonly string[]): string {
  const clashes = ids.some((other) => other !== id && other.toLowerCase() === id.toLowerCase());
  if (PLAIN_NAME.test(id) && !clashes) return id;
  // No plain name starts with "_".
  return `_${slugOf(id)}-${hexOf(digestOfJson(id)).slice(0, 10)}`;
}

/** Saves a closed mission's accepted outputs and its receipt in `folder`. */
export async function saveMission(agent: Agent, id: MissionId, folder: string): Promise<Saved> {
  const mirror = await agent.mirror(id);
  const { envelope, receipt } = await mirror.receipt();
  const notes = await witnessReceipt(agent.hall, agent.info.key, new Home(), id, envelope);
  await Deno.mkdir(folder, { recursive: true });
  const outputs: Record<string, string> = {};
  for (const role of mirror.mission.roles.filter(({ state }) => state.status === "accepted")) {
    Object.assign(outputs, await saveOutputs(mirror, role, folder));
    notes.push(...await saveGitForms(mirror, role, folder));
  }
  const taken = Object.keys(outputs).some((name) => name.toLowerCase() === "receipt.json");
  const name = taken ? `${id}.receipt.json` : "receipt.json";
  await writeInside(folder, name, utf8(`${JSON.stringify(envelope, null, 2)}\n`));
  const { outcome } = receipt.predicate;
  return {
    outcome,
    outputs,
    receipt: join(folder, name),
    wentWrong: await whatWentWrong(mirror),
    notes,
  };
}

export interface Joining {
  /** Each joined output's path, by its name. */
  readonly joined: Record<string, string>;
  readonly lines: string[];
  /** Whether the batch is no split, or has every table joined. */
  readonly isWhole: boolean;
}

/** Joins each table that a split's shards gave into `out`, if every shard has completed. */
export async function saveJoined(
  agent: Agent,
  { tasks }: BatchState,
  out: string,
): Promise<Joining> {
  const shards = tasks[0]?.missions[0]?.label.shards;
  if (shards === undefined) return { joined: {}, lines: [], isWhole: true };
  const done = tasks.filter(({ outcome }) => outcome === "completed").length;
  if (done < shards) {
    const unposted = tasks.length < shards ? " To post the rest, run the same post again." : "";
    const line = `Nothing is joined, as only ${done} of ${shards} shards completed.${unposted}`;
    return { joined: {}, lines: [line], isWhole: false };
  }
  const { roles } = await (await agent.mirror(tasks[0]!.missions[0]!.mission)).posting();
  const joining = { joined: {} as Record<string, string>, lines: [] as string[], isWhole: true };
  for (const { name, rules } of roles.flatMap(({ outputs }) => outputs)) {
    if (!isTable(name, rules)) {
      joining.lines.push(`${name} is no table, so each shard's folder has its own.`);
      continue;
    }
    const parts: ShardOutput[] = [];
    try {
      for (const { missions } of tasks) parts.push(await partOf(agent, missions[0]!.mission, name));
      const { text, records, key } = joinOutputs(parts, rules);
      await writeInside(out, name, utf8(text));
      const path = joining.joined[name] = join(out, name);
      const order = key
        ? `in the input's order by ${keyField(key)}`
        : "shard by shard as delivered, since no rule names a key that the input has";
      joining.lines.push(`Joined ${counted(records, "record")}, ${order}: ${path}`);
    } catch (error) {
      if (!isRefusal(error, "invalid_input", "missing_file")) throw error;
      joining.lines.push(
        `${name} is not joined. ${error.message} Each shard's folder has its own.`,
      );
      joining.isWhole = false;
    }
  }
  return joining;
}

async function partOf(agent: Agent, id: MissionId, name: string): Promise<ShardOutput> {
  const { mission: { terms: { inputs: [input] }, roles }, read } = await agent.mirror(id);
  const output = roles.flatMap(({ submission }) => submission?.outputs ?? [])
    .find((each) => each.name === name);
  if (input?.kind !== "file" || !output) {
    throw new GuildError("invalid_input", `The mission ${id} is not a shard like the first.`, {
      next: "Post the batch with --split.",
    });
  }
  return {
    input: { name: input.name, bytes: await mustRead(read, input.file, input.name) },
    output: { name, bytes: await mustRead(read, output.file, name) },
  };
}
