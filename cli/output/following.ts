import { join } from "node:path";
import { follow, type FollowOptions } from "../../client/hire/follow.ts";
import { type CheckpointMemory, witnessReceipt } from "../../client/log_witness.ts";
import type { Mirror } from "../../client/mirror.ts";
import type { Moves } from "../../client/moves.ts";
import type { Event } from "../../protocol/mission/chain.ts";
import { filesOfCommand } from "../../protocol/mission/files.ts";
import { parseMessage, parseReasons } from "../../protocol/mission/note.ts";
import { storyOf } from "../../protocol/mission/story.ts";
import { dossierText } from "../../protocol/receipt/dossier.ts";
import { Names } from "./names.ts";
import { PartialWork } from "./partial_work.ts";
import { receiptLines } from "./receipt_text.ts";
import { defaultOut, saveGitForms, saveOutputs } from "./save_outputs.ts";
import { dutyNotice } from "./step_text.ts";
import type { Terminal } from "./terminal.ts";
import { WaitNotices } from "./wait_notices.ts";

export interface Following extends Pick<FollowOptions, "runner" | "onDuty"> {
  /** Where to save. Default: a folder named for the mission. */
  readonly out?: string;
  /** What must be saved beside the outputs. A receipt comes with the dossier, if that can be had. */
  readonly evidence: "receipt" | "dossier";
  readonly signal: AbortSignal;
  /** Where the hall's checkpoints are kept, if the hall will last. */
  readonly memory?: CheckpointMemory;
  /** What to say of steps that were left out of the mission as it was posted. */
  readonly leftOut?: { readonly settlement: object; readonly lines: readonly string[] };
}

type Pieces = Iterable<string> | AsyncIterable<string>;

/** Follows a mission to its end, tells its story, saves what it gave, and answers. */
export async function followAloud(
  moves: Moves,
  terminal: Terminal,
  options: Following,
): Promise<void> {
  const { agent, mirror } = moves;
  const { id } = mirror;
  const { out = defaultOut(id), evidence, signal } = options;
  // A folder that cannot be made is found out now, and not once the work is paid for.
  await Deno.mkdir(out, { recursive: true });
  const names = new Names();
  const saved: Record<string, string> = {};
  const partial = new PartialWork();
  using notices = new WaitNotices(moves, names, (line) => terminal.progress(line));
  const mission = await follow(moves, {
    runner: options.runner,
    onDuty: options.onDuty ?? ((step) => terminal.progress(dutyNotice(mirror.mission, step))),
    async onEvent(event): Promise<void> {
      notices.update();
      await names.learn(agent.hall, event.command.payload.signer);
      const time = new Date(event.at).toTimeString().slice(0, 8);
      const story = storyOf(event, names.of).map((line) => `${time} ${line}`);
      const texts = await proseOf(event, mirror);
      partial.hear(event, texts);
      const prose = texts.map((text) => text.replace(/^/gm, "         | "));
      // The first fact is what the sender did, which its words explain. The rest follow from it.
      for (const line of story.toSpliced(1, 0, ...prose)) terminal.progress(line);
      for (const fact of event.facts) {
        if (fact.type !== "ended" || fact.status !== "accepted") continue;
        const role = mirror.mission.roles.find(({ terms }) => terms.name === fact.role)!;
        Object.assign(saved, await saveOutputs(mirror, role, out));
        for (const line of await saveGitForms(mirror, role, out)) terminal.progress(line);
      }
    },
  }, signal);

  if (mission.stage.phase !== "closed") {
    const line = `Stopped following. Carry on with: guildhall follow ${id}`;
    return terminal.answer({ mission: id, outcome: null, outputs: saved }, line, false);
  }
  const { envelope, receipt } = await mirror.receipt();
  if (options.memory) {
    // The checkpoint that is kept then covers this receipt, so the hall cannot drop it unseen.
    const warnings = await witnessReceipt(agent.hall, agent.info.key, options.memory, id, envelope);
    for (const line of warnings) terminal.progress(line);
  }
  await Deno.mkdir(out, { recursive: true });
  const kept: Partial<Record<Following["evidence"], string>> = {};
  const keep = async (kind: Following["evidence"], text: Pieces): Promise<void> => {
    const taken = Object.keys(saved).some((name) => name.toLowerCase() === `${kind}.json`);
    const path = join(out, taken ? `${id}.${kind}.json` : `${kind}.json`);
    await writeWhole(path, text);
    kept[kind] = path;
  };
  if (evidence === "receipt") await keep("receipt", [`${JSON.stringify(envelope, null, 2)}\n`]);
  try {
    await keep("dossier", dossierText(agent.hall, id));
  } catch (error) {
    // A hall that is about to vanish cannot be asked again.
    if (evidence === "dossier") throw error;
    terminal.progress(
      `The dossier was not saved: ${error instanceof Error ? error.message : error}\n` +
        `Get it later with: guildhall export ${id} > ${id}.dossier.json`,
    );
  }

  const { outcome, ending, pact, roles, settlement } = receipt.predicate;
  terminal.answer(
    {
      mission: id,
      outcome,
      ending,
      pact: pact?.digest,
      roles,
      settlement: settlement ?? options.leftOut?.settlement,
      outputs: saved,
      partial: partial.notices(),
      ...kept,
    },
    [
      ...receiptLines(receipt, names.of),
      ...partial.lines(),
      ...options.leftOut?.lines ?? [],
      `Saved: ${[...Object.values(saved), ...Object.values(kept)].join(", ")}`,
    ],
    outcome === "completed",
  );
}

/** Text that breaks off leaves no half of a file, and spoils no earlier one. */
async function writeWhole(path: string, text: Pieces): Promise<void> {
  const draft = `${path}.${crypto.randomUUID()}.tmp`;
  try {
    await Deno.writeFile(draft, ReadableStream.from(text).pipeThrough(new TextEncoderStream()));
    await Deno.rename(draft, path);
  } catch (error) {
    await Deno.remove(draft).catch(() => {});
    throw error;
  }
}

export async function proseOf({ command }: Event, mirror: Mirror): Promise<string[]> {
  const [note] = filesOfCommand(command.payload.body).filter(({ use }) =>
    use === "note" || use === "reasons"
  );
  const bytes = note && await mirror.read(note.file);
  if (!bytes) return [];
  return note.use === "note"
    ? [parseMessage(bytes)]
    : parseReasons(bytes).map(({ message }) => message);
}
