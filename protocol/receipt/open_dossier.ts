import { base64 } from "@scure/base";
import { Chain } from "../mission/chain.ts";
import type { ReadFile } from "../mission/files.ts";
import { readPosting } from "../mission/posting.ts";
import type { Posting } from "../mission/posting_schema.ts";
import type { Mission } from "../mission/state.ts";
import { digestOfJson } from "../trust/digest.ts";
import type { Dossier } from "./dossier.ts";

export interface OpenDossier {
  readonly mission: Mission;
  readonly posting: Posting;
  readonly read: ReadFile;
}

/** What a dossier holds. It checks nothing, so it is for one that has passed its audit. */
export async function openDossier(dossier: Dossier): Promise<OpenDossier> {
  const chain = new Chain(dossier.hall, dossier.mission);
  for (const event of dossier.events) chain.restore(event, digestOfJson(event));
  const mission = chain.mission!;
  const read: ReadFile = ({ digest }) => {
    const text = dossier.files[digest];
    return Promise.resolve(text === undefined ? undefined : base64.decode(text));
  };
  const posting = await readPosting(mission.terms, read);
  return { mission, posting, read };
}
