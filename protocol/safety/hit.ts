import { SAFETY_LIMITS } from "./limits.ts";

/** What the scanner can find, in the order in which a refusal lists it. The reference quotes it. */
export const HIT_KINDS = [
  /**
   * Tokens with a known prefix, private keys (PEM, OpenSSH, PGP, PuTTY, JWK), signed JWTs, and a
   * random value of 20 or more characters after a name such as `password` or `api_key`.
   * Placeholders, public keys and hashes pass.
   */
  "credential",
  /**
   * Tag characters, invisible characters in runs or scattered between ASCII letters, direction
   * overrides, and the terminal's code for "conceal". In prose, any terminal escape or control
   * character too. Emoji, Persian and Indic joiners, direction marks and soft hyphens pass.
   */
  "hidden_text",
  /**
   * A password, signature or access token in a URL, unless it is a placeholder or a weak password
   * on a local or example host. In prose, also links to a cloud metadata service, links that run a
   * script, and links that pose as another host.
   */
  "unsafe_url",
  /**
   * Card numbers that pass Luhn's check and are grouped or labelled, IBANs of 40 countries, and
   * labelled US social security numbers. A number is labelled when a word such as `card` stands
   * just before it, or heads its column. Common test cards and sample IBANs pass.
   */
  "personal_id",
  /** JSON that is nested too deeply or, in other text, as many brackets opened in a row. */
  "too_deep",
  /**
   * Addresses under a real top-level domain. `user@example.com`, `git@github.com:`, no-reply
   * addresses and `Message-ID` headers pass.
   */
  "email",
  /**
   * International and North American forms, and any 8 to 15 digits that are labelled. Dates,
   * coordinates and the ranges kept for fiction pass.
   */
  "phone",
] as const;

export type HitKind = (typeof HIT_KINDS)[number];

export interface Hit {
  readonly kind: HitKind;
  /** Counted from 1. */
  readonly line: number;
  /** The sort of thing found, such as "a GitHub token". Never any part of the scanned text. */
  readonly what: string;
  readonly fix: string;
  /** Only on the hit that closes a list cut short: how many it stands for, from `line` on. */
  readonly more?: number;
}

/** How a detector tells of a find. `what` is a constant, so that no secret can travel in it. */
export type Report = (kind: HitKind, offset: number, what: string) => void;

const FIXES: Readonly<Record<HitKind, string>> = {
  credential: "Remove it or put a placeholder such as YOUR_TOKEN in its place. If it is real " +
    "and has left your machine, revoke it.",
  hidden_text: "Delete the invisible characters. If code needs them, write them as escapes.",
  unsafe_url: "Remove the link, or the password or signature in it.",
  personal_id: "Remove the number, or use a published test number.",
  too_deep: `Flatten it to at most ${SAFETY_LIMITS.nestingDepth} levels.`,
  email: "Remove it, or use an address at example.com.",
  phone: "Remove it, or use a number in 555-01xx.",
};

/** Gathers what the detectors find in the readings of one file: one hit for each sort and line. */
export class HitList {
  readonly #lines = new Map<HitKind, Map<string, Set<number>>>();

  /** A `Report` for offsets into `text`. */
  reporter(text: string): Report {
    let starts: number[] | undefined;
    return (kind, offset, what) => {
      starts ??= lineStarts(text);
      const sorts = this.#lines.get(kind) ?? new Map<string, Set<number>>();
      const lines = sorts.get(what) ?? new Set<number>();
      this.#lines.set(kind, sorts.set(what, lines.add(lineAt(starts, offset))));
    };
  }

  /** The hits by kind, then by line. Each kind has its own bound, so that none masks another. */
  list(): Hit[] {
    if (this.#lines.size === 0) return [];
    return HIT_KINDS.flatMap((kind) => this.#listKind(kind));
  }

  #listKind(kind: HitKind): Hit[] {
    const { hitsPerKind } = SAFETY_LIMITS;
    const fix = FIXES[kind];
    const hits: Hit[] = [];
    let total = 0;
    for (const [what, lines] of this.#lines.get(kind) ?? []) {
      total += lines.size;
      const earliest = Uint32Array.from(lines).sort().subarray(0, hitsPerKind + 1);
      for (const line of earliest) hits.push({ kind, line, what, fix });
    }
    hits.sort((a, b) => a.line - b.line);
    if (total <= hitsPerKind + 1) return hits;
    const more = total - hitsPerKind;
    const what = `${more} more of this kind, from this line on`;
    return [...hits.slice(0, hitsPerKind), { ...hits[hitsPerKind]!, what, more }];
  }
}

function lineStarts(text: string): number[] {
  const starts = [0];
  if (!text.includes("\r")) {
    for (let end = text.indexOf("\n"); end !== -1; end = text.indexOf("\n", end + 1)) {
      starts.push(end + 1);
    }
    return starts;
  }
  for (let index = 0; index < text.length; index++) {
    const unit = text.charCodeAt(index);
    if (unit === 10 || (unit === 13 && text.charCodeAt(index + 1) !== 10)) starts.push(index + 1);
  }
  return starts;
}

function lineAt(starts: readonly number[], offset: number): number {
  let low = 0;
  let high = starts.length;
  while (high - low > 1) {
    const middle = (low + high) >>> 1;
    if (starts[middle]! <= offset) low = middle;
    else high = middle;
  }
  return low + 1;
}
