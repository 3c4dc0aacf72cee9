import { base32nopad, hex } from "@scure/base";
import * as z from "zod";
import { LIMITS } from "../limits.ts";
import { quote } from "../parse.ts";
import { pathFault } from "../text/path.ts";
import { Digest, digestOfJson, hexOf } from "../trust/digest.ts";
import type { AgentId } from "../trust/keys.ts";

export const MissionId = z.string()
  .regex(/^[a-z2-7]{20}$/, "must be a mission id, which is 20 letters and digits")
  .brand<"MissionId">();
export type MissionId = z.infer<typeof MissionId>;

export const CommandId = z.string()
  .regex(/^[\w-]{1,64}$/, "must be 1 to 64 letters, digits, _ or -");

/**
 * A mission's id follows from who posts it and with which command. The requester can then upload
 * its inputs first, and nobody else can take the id.
 */
export function missionIdOf(requester: AgentId, commandId: string): MissionId {
  const hash = hex.decode(hexOf(digestOfJson({ requester, command: commandId })));
  return base32nopad.encode(hash).slice(0, 20).toLowerCase() as MissionId;
}

export const RoleName = z.string().regex(
  /^[A-Za-z][\w-]{0,31}$/,
  "a role's name is a letter and then up to 31 letters, digits, _ or -; rename it",
);

export const Skill = z.string().regex(
  /^[a-z0-9][a-z0-9.+#_-]{0,39}$/,
  "a skill is up to 40 lower-case letters, digits or . + # _ -, such as data.cleaning",
);

/** A skill as people type it, in any letter case. */
export const TypedSkill = z.string().trim().toLowerCase().pipe(Skill);

export const OwnerName = z.string().regex(
  /^[a-z0-9][a-z0-9._-]{0,47}$/,
  "an owner's name is up to 48 lower-case letters, digits or . _ -",
);

/** The name of an input or an output. It becomes a file's name on other people's machines. */
export const FileName = z.string().max(100).superRefine((name, context) => {
  const fault = name.includes("/") ? "it has a folder in it" : pathFault(name);
  if (fault) context.addIssue(`${quote(name)} cannot name a file, as ${fault}; use a plain name`);
});

export const FileRef = z.strictObject({
  digest: Digest,
  size: z.int().min(0).max(LIMITS.uploadBytes),
});
export type FileRef = z.infer<typeof FileRef>;

/** Salted prose, which travels with its command. */
export const NoteRef = z.strictObject({
  digest: Digest,
  size: z.int().min(0).max(LIMITS.noteBytes),
});

/** Milliseconds since 1970, by the hall's clock. */
export const Time = z.int().min(0).max(8e15);

/** Personal data that a sender declares to be public already. */
export const PublicKinds = z.array(z.enum(["email", "phone"])).max(2);
export type PublicKinds = z.infer<typeof PublicKinds>;

/** The name of a step of a settlement. */
export const StepName = RoleName;

export const GitCommit = z.string()
  .regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/, "must be a whole commit hash, since a branch can move");
