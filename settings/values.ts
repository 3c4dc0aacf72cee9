import { isRefusal } from "../protocol/errors.ts";
import { durationMs } from "../protocol/text/duration.ts";
import { seedOf } from "../protocol/trust/jwk.ts";

/** Reads a setting's text. The text may be a misplaced secret, so no refusal repeats it. */
export interface Kind<T> {
  /** What a good value is, to follow "must be". */
  readonly expected: string;
  read(text: string): T | undefined;
}

const SWITCH = new Map(
  Object.entries({ on: true, true: true, 1: true, off: false, false: false, 0: false }),
);

export const onOrOff: Kind<boolean> = {
  expected: "on or off",
  read: (text) => SWITCH.get(text.toLowerCase()),
};

export function wholeNumber(least: number, most: number): Kind<number> {
  return {
    expected: `a whole number from ${least} to ${most}`,
    read: (text) => /^\d+$/.test(text) && +text >= least && +text <= most ? +text : undefined,
  };
}

/** In milliseconds. */
export const duration: Kind<number> = {
  expected: "a time with its unit, such as 12h or 30d",
  read: durationMs,
};

export function oneOf<const Word extends string>(...words: Word[]): Kind<Word> {
  return {
    expected: `one of ${words.join(", ")}`,
    read: (text) => words.find((word) => word === text),
  };
}

function matching(pattern: RegExp, expected: string): Kind<string> {
  return { expected, read: (text) => pattern.test(text) ? text : undefined };
}

export const host: Kind<string> = matching(
  /^([\w.-]{1,253}|[\da-f.]*:[\da-f.]*:[\da-f:.]*(%[\w.-]+)?)$/i,
  "a host name or an IP address, with no port, such as 0.0.0.0",
);

export const path: Kind<string> = matching(/^[^\0]{1,4096}$/, "a folder's path");

export function token(leastChars: number): Kind<string> {
  return {
    expected: `${leastChars} to 4096 characters of ASCII, with no spaces`,
    read: (text) => text.length >= leastChars && /^[!-~]{1,4096}$/.test(text) ? text : undefined,
  };
}

function webUrl(text: string): URL | undefined {
  const url = URL.parse(text);
  return url && /^https?:$/.test(url.protocol) && !url.username && !url.password ? url : undefined;
}

export const address: Kind<string> = {
  expected: "an http or https address, with no password in it",
  read: (text) => webUrl(text) && text,
};

export const addressForSecrets: Kind<string> = {
  expected: "an https address, since secrets are sent to it",
  read(text): string | undefined {
    const url = webUrl(text);
    const isLocal = ["127.0.0.1", "[::1]", "localhost"].includes(url?.hostname ?? "");
    return url?.protocol === "https:" || isLocal ? text : undefined;
  },
};

export const origin: Kind<URL> = {
  expected: "an address with no path, such as https://hall.example",
  read(text): URL | undefined {
    const url = webUrl(/^[a-z]+:\/\//i.test(text) ? text : `http://${text}`);
    return url && url.href === `${url.origin}/` ? url : undefined;
  },
};

export const counts: Kind<Record<string, number>> = {
  expected: "NAME=NUMBER, such as post.guest=10, with commas between several",
  read(text): Record<string, number> | undefined {
    const pairs = text.split(",").map((pair) => /^([\w.]{1,32})=(\d{1,12})$/.exec(pair.trim()));
    if (pairs.includes(null)) return undefined;
    return Object.fromEntries(pairs.map((pair) => [pair![1], Number(pair![2])]));
  },
};

export const privateKey: Kind<Uint8Array> = {
  expected: "a private Ed25519 JWK: the text of a hall.jwk, which guildhall keygen makes",
  read(text): Uint8Array | undefined {
    try {
      return seedOf(text, "The key");
    } catch (error) {
      if (isRefusal(error, "invalid_input")) return undefined;
      throw error;
    }
  },
};
