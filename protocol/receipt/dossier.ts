import { base64 } from "@scure/base";
import * as z from "zod";
import { eventsOf, type Hall } from "../manifest/hall.ts";
import { Chain, Event } from "../mission/chain.ts";
import { MissionId } from "../mission/names.ts";
import { abandonedFor, filesOfEvents, Tombstone } from "../mission/tombstone.ts";
import { Digest, digestOfJson } from "../trust/digest.ts";
import { AgentId } from "../trust/keys.ts";
import { Envelope } from "../trust/signing.ts";
import { LogProof } from "./log.ts";
import { pactEnvelope } from "./receipt.ts";

export const DOSSIER_FORMAT = "guildhall.dossier.v1";
const FILES_AT_ONCE = 8;
/** A file larger than this is read alone. */
const SMALL_FILE_BYTES = 64 * 1024;

/** All the evidence of one closed mission. An audit derives or verifies every field. */
export const Dossier = z.strictObject({
  format: z.literal(DOSSIER_FORMAT),
  hall: AgentId,
  mission: MissionId,
  receipt: Envelope,
  log: LogProof,
  pact: Envelope.nullable(),
  removals: z.array(Tombstone).describe("In the order of their files' digests."),
  events: z.array(Event).min(1),
  files: z.record(Digest, z.string()).describe(
    "Every file that the events name and that was not removed, in base64.",
  ),
});
export type Dossier = z.infer<typeof Dossier>;

/**
 * The text of a closed mission's dossier, in pieces, so that no more than a few files are held at
 * once. A mission that is open or unknown is refused before the first piece.
 */
export async function* dossierText(hall: Hall, mission: string): AsyncIterable<string> {
  const receipt = await hall.query("mission.receipt", { mission });
  const log = await hall.query("log.inclusion", { mission });
  const { removals: tombstones } = await hall.query("mission.removals", { mission });
  const removed = new Set(tombstones.map(({ payload }) => payload.file));
  const events: Event[] = [];
  for await (const event of eventsOf(hall, mission)) events.push(event);
  const first = events[0]!.command.payload;
  const chain = new Chain(first.hall, first.mission);
  for (const event of events) chain.restore(event, digestOfJson(event));

  const files = await filesOfEvents(
    events,
    async ({ digest }) => removed.has(digest) ? undefined : await hall.file(mission, digest),
  );
  const named = new Set(files.map(({ file }) => file.digest));
  // A removed folder's tombstone stands for the files in it, which no audit could match to theirs.
  const removals = tombstones.filter(({ payload: { file } }) =>
    named.has(file) || file === abandonedFor(events)
  );
  const pact = pactEnvelope(chain.mission!);
  const head = { format: DOSSIER_FORMAT, hall: chain.hall, mission, receipt, log, pact, removals };
  yield `${JSON.stringify(head, null, 1).slice(0, -2)},\n "events": [\n`;
  yield events.map((event) => `  ${JSON.stringify(event)}`).join(",\n");
  yield '\n ],\n "files": {';

  const digests = [...named].filter((digest) => !removed.has(digest));
  const large = new Set(
    files.filter(({ file }) => file.size > SMALL_FILE_BYTES).map(({ file }) => file.digest),
  );
  for (let start = 0, batch: Digest[]; start < digests.length; start += batch.length) {
    batch = digests.slice(start, start + FILES_AT_ONCE);
    const firstLarge = batch.findIndex((digest) => large.has(digest));
    if (firstLarge >= 0) batch.length = Math.max(firstLarge, 1);
    const contents = await Promise.all(batch.map((digest) => hall.file(mission, digest)));
    for (const [index, digest] of batch.entries()) {
      yield `${start + index > 0 ? "," : ""}\n  "${digest}": "${base64.encode(contents[index]!)}"`;
    }
  }
  yield "\n }\n}\n";
}
