import { base64 } from "@scure/base";
import * as z from "zod";
import { eventsOf, type Hall } from "../manifest/hall.ts";
import { Chain, Event } from "../mission/chain.ts";
import { allFilesOfCommand, type NamedFile, type ReadFile } from "../mission/files.ts";
import { MissionId } from "../mission/names.ts";
import { Digest, digestOfJson } from "../trust/digest.ts";
import { AgentId } from "../trust/keys.ts";
import { Envelope } from "../trust/signing.ts";
import { pactEnvelope } from "./receipt.ts";

export const DOSSIER_FORMAT = "guildhall.dossier.v1";
const FILES_AT_ONCE = 8;

/** All the evidence of one closed mission. An audit derives or verifies every field. */
export const Dossier = z.strictObject({
  format: z.literal(DOSSIER_FORMAT),
  hall: AgentId,
  mission: MissionId,
  receipt: Envelope,
  pact: Envelope.nullable(),
  events: z.array(Event).min(1),
  files: z.record(Digest, z.string()).describe("Every file that the events name, in base64."),
});
export type Dossier = z.infer<typeof Dossier>;

/** Every file that `events` name, once for each time that it is named. */
export async function filesOfEvents(
  events: readonly Event[],
  read: ReadFile,
): Promise<NamedFile[]> {
  const files: NamedFile[][] = [];
  for (const { command } of events) files.push(await allFilesOfCommand(command.payload.body, read));
  return files.flat();
}

/**
 * The text of a closed mission's dossier, in pieces, so that no more than a few files are held at
 * once. A mission that is open or unknown is refused before the first piece.
 */
export async function* dossierText(hall: Hall, mission: string): AsyncIterable<string> {
  const receipt = await hall.query("mission.receipt", { mission });
  const events = await Array.fromAsync(eventsOf(hall, mission));
  const first = events[0]!.command.payload;
  const chain = new Chain(first.hall, first.mission);
  for (const event of events) chain.restore(event, digestOfJson(event));

  const pact = pactEnvelope(chain.mission!);
  const head = { format: DOSSIER_FORMAT, hall: chain.hall, mission, receipt, pact };
  yield `${JSON.stringify(head, null, 1).slice(0, -2)},\n "events": [\n`;
  yield events.map((event) => `  ${JSON.stringify(event)}`).join(",\n");
  yield '\n ],\n "files": {';

  const named = await filesOfEvents(events, ({ digest }) => hall.file(mission, digest));
  const digests = [...new Set(named.map(({ file }) => file.digest))];
  for (let start = 0; start < digests.length; start += FILES_AT_ONCE) {
    const batch = digests.slice(start, start + FILES_AT_ONCE);
    const contents = await Promise.all(batch.map((digest) => hall.file(mission, digest)));
    for (const [index, digest] of batch.entries()) {
      yield `${start + index > 0 ? "," : ""}\n  "${digest}": "${base64.encode(contents[index]!)}"`;
    }
  }
  yield "\n }\n}\n";
}
