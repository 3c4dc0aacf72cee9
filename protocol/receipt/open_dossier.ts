import { Chain } from "../mission/chain.ts";
import type { ReadFile } from "../mission/files.ts";
import { readPosting } from "../mission/posting.ts";
import type { Posting } from "../mission/posting_schema.ts";
import type { Mission } from "../mission/state.ts";
import { digestOfJson } from "../trust/digest.ts";
import { readAgain } from "./audit_files.ts";
import type { Evidence } from "./dossier.ts";

export interface OpenDossier {
  readonly mission: Mission;
  readonly posting: Posting;
  readonly read: ReadFile;
}

/** What a dossier holds. It checks nothing, so it is for one that has passed its audit. */
export async function openDossier(evidence: Evidence): Promise<OpenDossier> {
  const dossier = evidence.record;
  const chain = new Chain(dossier.hall, dossier.mission);
  for (const event of dossier.events) chain.restore(event, digestOfJson(event));
  const mission = chain.mission!;
  const removed = new Set(dossier.removals.map(({ payload }) => payload.file));
  const read: ReadFile = async ({ digest }) =>
    removed.has(digest) ? undefined : await readAgain(evidence, digest);
  const posting = await readPosting(mission.terms, read);
  return { mission, posting, read };
}
