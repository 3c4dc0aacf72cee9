import * as z from "zod";
import { Digest } from "../trust/digest.ts";
import { AgentId } from "../trust/keys.ts";
import { signedSchema } from "../trust/signing.ts";
import type { Event } from "./chain.ts";
import { allFilesOfCommand, type NamedFile, type ReadFile } from "./files.ts";
import { deliveredOf } from "./judge.ts";
import { MissionId, Time } from "./names.ts";
import type { Mission } from "./state.ts";

/** The signed word that a file was removed. It lies outside the chain, which never changes. */
export const Tombstone = signedSchema(z.strictObject({
  hall: AgentId,
  mission: MissionId,
  signer: AgentId.describe("The file's author or, for the operator, the hall."),
  at: Time,
  file: Digest,
}));
export type Tombstone = z.infer<typeof Tombstone>;

export interface Authored extends NamedFile {
  /** Who first brought it into the mission. Naming the same bytes later gives no right to them. */
  readonly author: AgentId;
}

/** Every file that `events` name, once for each time that it is named. */
export async function filesOfEvents(events: readonly Event[], read: ReadFile): Promise<Authored[]> {
  const authors = new Map<Digest, AgentId>();
  const files: Authored[] = [];
  for (const { command: { payload: { body, signer } } } of events) {
    for (const named of await allFilesOfCommand(body, read)) {
      const author = authors.get(named.file.digest) ?? signer;
      authors.set(named.file.digest, author);
      files.push({ ...named, author });
    }
  }
  return files;
}

/** Whether an open mission could not go on without the file that has these uses. */
export function isNeeded(mission: Mission, uses: readonly NamedFile[]): boolean {
  const delivered = [...deliveredOf(mission).values()].map(({ digest }) => digest);
  // Closing a settlement that has begun would strand its effects. With its plan, it can unwind.
  const { settling, terms } = mission;
  return mission.stage.phase !== "closed" &&
    uses.some(({ use, file }) =>
      settling?.lease
        ? file.digest === terms.posting.digest
        : use === "output"
        ? delivered.includes(file.digest)
        : use !== "note" && use !== "reasons"
    );
}

/** The file whose removal ended the mission, if one did. */
export function abandonedFor(events: readonly Event[]): Digest | undefined {
  const body = events.at(-1)?.command.payload.body;
  return body?.type === "abandon" ? body.file : undefined;
}
