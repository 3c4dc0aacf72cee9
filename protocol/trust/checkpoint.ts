import { sha256 } from "@noble/hashes/sha2.js";
import { concatBytes } from "@noble/hashes/utils.js";
import { base64, hex } from "@scure/base";
import * as z from "zod";
import { utf8 } from "../text/decode.ts";
import { AgentId, publicKeyOf, type Signature, type Signer, verifyBytes } from "./keys.ts";
import { EMPTY_TREE, headOf, sameHash, type TreeHead } from "./merkle.ts";

// A checkpoint (c2sp.org/tlog-checkpoint) in a signed note (c2sp.org/signed-note). A dossier
// holds it in one spelling, so that none of it can change unnoticed. A note that comes from a hall
// may also bear others' signatures, which a verifier must ignore.

export const Checkpoint = z.string().max(512).describe("A C2SP checkpoint, signed by the hall.");

const ED25519 = 0x01;
const KEY_ID_BYTES = 4;
const HASH = "[A-Za-z0-9+/]{42}[AEIMQUYcgkosw048]=";
const STAMP = "[A-Za-z0-9+/]{90}[AEIMQUYcgkosw048]=";
const NOTE = new RegExp(`^\\S+\\n(\\d{1,16})\\n(${HASH})\\n\\n— \\S+ (${STAMP})\\n$`);

const MOST_NOTE_CHARS = 65_536;
const SIGNATURE_LINE = /^— ([^\s+]+) ([A-Za-z0-9+/]{6,}={0,2})\n$/;

/** A checkpoint as a hall or its mirror sends it, read into the form that a dossier holds. */
export const ReceivedCheckpoint = z.string().max(MOST_NOTE_CHARS).overwrite(withoutCosignatures)
  .describe("A C2SP checkpoint, signed by the hall. Other signatures are ignored.");

/** `note` less every well-formed signature but those of the key that its origin names. */
function withoutCosignatures(note: string): string {
  const end = note.lastIndexOf("\n\n") + 2;
  const origin = note.slice(0, note.indexOf("\n"));
  const hall = AgentId.safeParse(origin.slice(origin.indexOf("/") + 1)).data;
  if (!hall || !publicKeyOf(hall) || end < 2) return note;
  const lines = note.slice(end).split(/(?<=\n)/).filter((line) => {
    const [, name, stamp] = SIGNATURE_LINE.exec(line) ?? [];
    if (!stamp || stamp.length % 4 !== 0) return true;
    const keyId = Uint8Array.from(atob(stamp).slice(0, KEY_ID_BYTES), (c) => c.charCodeAt(0));
    return name === origin && hex.encode(keyId) === hex.encode(keyIdOf(hall));
  });
  return note.slice(0, end) + [...new Set(lines)].join("");
}

/** A tree's hash in base64, with only one way to write it. */
export const HashText = z.string().regex(new RegExp(`^${HASH}$`), "must be 32 bytes in base64");

/** The first line of a hall's checkpoints, and the name of the key that signs them. */
export function originOf(hall: AgentId): string {
  return `guildhall/${hall}`;
}

/** The hall's key as other tools for signed notes take it. */
export function verifierKeyOf(hall: AgentId): string {
  const key = typedKeyOf(hall);
  return `${originOf(hall)}+${hex.encode(keyIdOf(hall))}+${base64.encode(key)}`;
}

export async function signCheckpoint(hall: Signer, tree: TreeHead): Promise<string> {
  const signature = await hall.sign(utf8(textOf(hall.id, tree)));
  return noteOf(hall.id, tree, base64.decode(signature));
}

/** The tree in `note`, or `undefined` unless `hall` signed it and it is spelled as a hall does. */
export async function openCheckpoint(hall: AgentId, note: string): Promise<TreeHead | undefined> {
  const [, size, root, stamp] = NOTE.exec(note) ?? [];
  if (!size || !root || !stamp) return undefined;
  const tree = { size: Number(size), root: base64.decode(root) };
  if (!Number.isSafeInteger(tree.size)) return undefined;
  if (tree.size === 0 && !sameHash(tree.root, headOf(EMPTY_TREE).root)) return undefined;
  const signature = base64.decode(stamp).subarray(KEY_ID_BYTES);
  const text = utf8(textOf(hall, tree));
  const isSigned = await verifyBytes(hall, text, base64.encode(signature) as Signature);
  return isSigned && note === noteOf(hall, tree, signature) ? tree : undefined;
}

function textOf(hall: AgentId, { size, root }: TreeHead): string {
  return `${originOf(hall)}\n${size}\n${base64.encode(root)}\n`;
}

function noteOf(hall: AgentId, tree: TreeHead, signature: Uint8Array): string {
  const stamp = base64.encode(concatBytes(keyIdOf(hall), signature));
  return `${textOf(hall, tree)}\n— ${originOf(hall)} ${stamp}\n`;
}

// Vetting a key costs far more than signing, and a process mostly deals with one hall.
let latest: { hall: AgentId; key: Uint8Array } | undefined;

function typedKeyOf(hall: AgentId): Uint8Array {
  if (latest?.hall !== hall) {
    const key = publicKeyOf(hall);
    if (!key) throw new RangeError(`Cannot name a log after the unsafe key ${hall}`);
    latest = { hall, key: Uint8Array.of(ED25519, ...key) };
  }
  return latest.key;
}

function keyIdOf(hall: AgentId): Uint8Array {
  const named = concatBytes(utf8(`${originOf(hall)}\n`), typedKeyOf(hall));
  return sha256(named).subarray(0, KEY_ID_BYTES);
}
