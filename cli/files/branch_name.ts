import { GuildError } from "../../protocol/errors.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { digestOfJson, hexOf } from "../../protocol/trust/digest.ts";

/** What `git check-ref-format` refuses in one part of a name, and what a terminal cannot show. */
const REFUSED = /^$|^\.|\.$|\.lock$|\.\.|@\{|[ ~^:?*[\\/\p{Cc}\p{Cs}]/u;
/** A part is a file's name, and git adds ".lock" to it. */
const PART_BYTES = 250;
const READABLE_CHARS = 48;
const HASH_CHARS = 10;

/** `guild/BATCH/ID`. An id that git would refuse becomes its words, and a hash of all of it. */
export function branchNameOf(batch: string, taskId: string): string {
  return `guild/${safePart(batch)}/${safePart(taskId)}`;
}

/** Throws `invalid_input` unless `name` can be a branch. */
export function expectBranchName(name: string): void {
  if (!/^(-|refs\/|HEAD$|@$)/.test(name) && name.split("/").every(isPart)) return;
  throw new GuildError("invalid_input", `${JSON.stringify(name)} cannot be a branch's name.`, {
    next: "Use letters, digits, - and _, with / between the parts, as in guild/fixes.",
  });
}

function isPart(text: string): boolean {
  return !REFUSED.test(text) && utf8(text).length <= PART_BYTES;
}

function safePart(text: string): string {
  if (isPart(text)) return text;
  const words = [...text.match(/[\p{L}\p{M}\p{N}_]+/gu)?.join("-") ?? ""].slice(0, READABLE_CHARS);
  const hash = hexOf(digestOfJson([...utf8(text)])).slice(0, HASH_CHARS);
  return `${words.join("")}-${hash}`.replace(/^-|(?<=-)-/, "");
}
