import * as z from "zod";
import { GuildError, invalid } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import { parse, parseJson, quote } from "../parse.ts";
import { utf8 } from "../text/decode.ts";
import { LONGEST_LINK_BYTES } from "../text/links.ts";
import { pathFault } from "../text/path.ts";
import { canonical } from "../trust/canonical.ts";
import { type Digest, digestOf } from "../trust/digest.ts";
import { FileRef } from "./names.ts";

/** A folder input: its files, sorted by path. The listing is itself a file of the mission. */
export const Listing = z.array(
  z.strictObject({
    path: z.string(),
    ...FileRef.shape,
    executable: z.boolean(),
    /** The file holds the target of a link. */
    link: z.literal(true).optional(),
  }),
).max(LIMITS.partyFiles);
export type Listing = z.infer<typeof Listing>;

export function encodeListing(listing: Listing): Uint8Array {
  return utf8(canonical(listing.toSorted((a, b) => a.path < b.path ? -1 : 1)));
}

/** The missions of a batch name one listing again and again, and hashing costs less than parsing. */
let last: { digest: Digest; links: boolean; listing: Listing } | undefined;

/**
 * Refuses a listing that could not be laid out, safely and in one way, inside a folder. `links` is
 * what the input says. Where the links lead is for `linkFaults` to judge.
 */
export function parseListing(bytes: Uint8Array, folder: string, links = false): Listing {
  const subject = `The listing of ${folder}`;
  if (bytes.length > LIMITS.listingBytes) {
    throw new GuildError("too_large", `${subject} is over ${LIMITS.listingBytes} bytes.`, {
      where: folder,
      next: "Exclude some of its files.",
    });
  }
  const digest = digestOf(bytes);
  if (last?.digest === digest && last.links === links) return [...last.listing];
  const listing = parse(Listing, parseJson(bytes, subject), subject);
  const paths = new Set<string>();
  let bytesInAll = 0;
  for (const [index, { path, size, executable, link }] of listing.entries()) {
    let fault = pathFault(path);
    if (link && !links) fault ??= 'it is a link, and the input does not say "links: true"';
    if (link && executable) fault ??= "it is a link, and marked executable";
    if (link && size > LONGEST_LINK_BYTES) fault ??= "it is a link with too long a target";
    if (index > 0 && listing[index - 1]!.path >= path) fault ??= "it is repeated or out of order";
    for (let end = path.indexOf("/"); !fault && end > 0; end = path.indexOf("/", end + 1)) {
      if (paths.has(path.slice(0, end))) fault = "it lies under a file";
    }
    // Files that repeat are stored once, so the quota alone would not bound what is laid out.
    if ((bytesInAll += size) > LIMITS.partyBytes) {
      fault ??= `it takes the folder past ${LIMITS.partyBytes} bytes`;
    }
    if (fault) {
      const message = `${quote(path)} cannot be laid out, as ${fault}; rename or exclude it`;
      throw invalid(subject, [{ where: folder, message }]);
    }
    paths.add(path);
  }
  last = { digest, links, listing };
  return [...listing];
}
