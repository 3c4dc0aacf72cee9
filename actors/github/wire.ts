import { concatBytes } from "@noble/hashes/utils.js";
import * as z from "zod";
import { parse } from "../../protocol/parse.ts";

export const API_URL = "https://api.github.com";
export const WEB_URL = "https://github.com";

export const API_HEADERS = {
  "accept": "application/vnd.github+json",
  "user-agent": "guildhall",
  "x-github-api-version": "2022-11-28",
} as const;

const DEADLINE_MS = 15_000;
const LOOPBACK = ["127.0.0.1", "[::1]", "localhost"];

const Address = z.string().max(300).refine((text) => {
  const url = URL.parse(text);
  if (!url || url.username || url.password || url.search || url.hash) return false;
  return url.protocol === "https:" || (url.protocol === "http:" && LOOPBACK.includes(url.hostname));
}, "must be a plain https address, since secrets are sent to it");

/** A configured address, without a last slash. Throws `invalid_input` if it is not safe to use. */
export function baseAddress(address: string, subject: string): string {
  return new URL(parse(Address, address, subject)).href.replace(/\/+$/, "");
}

/** A reply that has been read to its end. */
export interface Reply {
  readonly status: number;
  readonly headers: Headers;
  /** `undefined` if the body was not JSON, or was over the limit. */
  readonly json: unknown;
}

/**
 * One request, with one deadline for headers and body. It follows no redirect. Gives `undefined`
 * if no whole reply came.
 */
export async function exchange(
  url: string | URL,
  init: RequestInit,
  mostBytes: number,
): Promise<Reply | undefined> {
  const late = new AbortController();
  const timeout = setTimeout(() => late.abort(), DEADLINE_MS);
  try {
    const signal = init.signal ? AbortSignal.any([init.signal, late.signal]) : late.signal;
    const { status, headers, body } = await fetch(url, { ...init, redirect: "manual", signal });
    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of body ?? []) {
      if ((size += chunk.length) > mostBytes) return { status, headers, json: undefined };
      chunks.push(chunk);
    }
    return { status, headers, json: jsonOf(concatBytes(...chunks)) };
  } catch {
    return undefined;
  } finally {
    clearTimeout(timeout);
  }
}

function jsonOf(bytes: Uint8Array): unknown {
  try {
    return JSON.parse(new TextDecoder().decode(bytes));
  } catch {
    return undefined;
  }
}
