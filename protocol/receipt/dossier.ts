import { base64 } from "@scure/base";
import * as z from "zod";
import { eventsOf, type Hall } from "../manifest/hall.ts";
import { Chain, Event } from "../mission/chain.ts";
import { needsOf } from "../mission/guard.ts";
import { MissionId } from "../mission/names.ts";
import { abandonedFor, filesOfEvents, Tombstone } from "../mission/tombstone.ts";
import { Digest, digestOfJson } from "../trust/digest.ts";
import { AgentId } from "../trust/keys.ts";
import { Envelope } from "../trust/signing.ts";
import {
  type Needs,
  RULES_VERSIONS,
  type RulesVersion,
  unknownNeeds,
  versionIn,
} from "../versions.ts";
import { LogProof } from "./log.ts";
import { pactEnvelope } from "./receipt.ts";

const FILES_AT_ONCE = 8;
/** A file larger than this is read alone. */
const SMALL_FILE_BYTES = 64 * 1024;

/**
 * What a dossier calls its format. The first release can only fail one that it does not know, and
 * quotes this name when it does, so the name tells its user the cure.
 */
export function dossierFormatOf(version: RulesVersion): string {
  const name = `guildhall.dossier.v${version}`;
  return version === 1 ? name : `${name} (if this is unknown, upgrade guildhall to audit it)`;
}

/** What a dossier needs, if that is more than this release knows. It may be any value. */
export function unknownNeedsOfDossier(data: unknown): Needs | undefined {
  const { format, events } = (data ?? {}) as { format?: unknown; events?: unknown };
  const first = Array.isArray(events) ? events[0] : undefined;
  return unknownNeeds(first?.command?.payload?.body?.terms) ??
    unknownNeeds({ rulesVersion: versionIn(format, "guildhall.dossier.v") });
}

/** All the evidence of one closed mission. An audit derives or verifies every field. */
export const Dossier = z.strictObject({
  format: z.literal(RULES_VERSIONS.map(dossierFormatOf)),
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

/** A dossier whose files stay where they are until they are read, as together they may be gigabytes. */
export interface Evidence {
  readonly record: Omit<Dossier, "files">;
  /** What it holds under a digest, unchecked, or `undefined` if that is nothing readable. */
  file(digest: Digest): Promise<Uint8Array | undefined>;
  /** The same for each of its files in turn. */
  files(): AsyncIterable<[Digest, Uint8Array | undefined]>;
}

/** A closed mission's evidence, as its hall gives it. One that is open or unknown is refused. */
export async function evidenceAt(hall: Hall, mission: string): Promise<Evidence> {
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
  const format = dossierFormatOf(needsOf(chain.mission!).rulesVersion);
  const record = {
    format,
    hall: chain.hall,
    mission: chain.id,
    receipt,
    log,
    pact,
    removals,
    events,
  };

  const digests = [...named].filter((digest) => !removed.has(digest));
  const large = new Set(
    files.filter(({ file }) => file.size > SMALL_FILE_BYTES).map(({ file }) => file.digest),
  );
  return {
    record,
    file: (digest) => hall.file(mission, digest),
    async *files() {
      for (let start = 0, batch: Digest[]; start < digests.length; start += batch.length) {
        batch = digests.slice(start, start + FILES_AT_ONCE);
        const firstLarge = batch.findIndex((digest) => large.has(digest));
        if (firstLarge >= 0) batch.length = Math.max(firstLarge, 1);
        const contents = await Promise.all(batch.map((digest) => hall.file(mission, digest)));
        for (const [index, digest] of batch.entries()) yield [digest, contents[index]];
      }
    },
  };
}

/**
 * The text of a closed mission's dossier, in pieces, so that no more than a few files are held at
 * once. A mission that is open or unknown is refused before the first piece.
 */
export async function* dossierText(hall: Hall, mission: string): AsyncIterable<string> {
  const evidence = await evidenceAt(hall, mission);
  const { events, ...head } = evidence.record;
  yield `${JSON.stringify(head, null, 1).slice(0, -2)},\n "events": [\n`;
  yield events.map((event) => `  ${JSON.stringify(event)}`).join(",\n");
  yield '\n ],\n "files": {';
  let comma = "";
  for await (const [digest, bytes] of evidence.files()) {
    yield `${comma}\n  "${digest}": "${base64.encode(bytes!)}"`;
    comma = ",";
  }
  yield "\n }\n}\n";
}
