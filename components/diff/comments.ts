import { useEffect, useRef, useState } from "preact/hooks";
import { clip } from "../../protocol/rules/reasons.ts";
import type { ChangedFile, Row } from "./model.ts";

// A comment on a line is a draft in the browser. It reaches the helper as plain words, in a review
// or a message, so every client and every release can read it.

const QUOTE_CHARS = 120;

export interface LineComment {
  /** The patch, and the line in it. */
  readonly digest: string;
  readonly at: number;
  /** `src/a.py, line 12`. */
  readonly place: string;
  readonly quote?: string;
  readonly text: string;
}

export interface Comments {
  readonly all: readonly LineComment[];
  /** Those that say something, as the helper will read them. Empty if there are none. */
  readonly words: string;
  add(digest: string, file: ChangedFile, row: Row): void;
  write(comment: LineComment, text: string): void;
  remove(comments: readonly LineComment[]): void;
}

export function placeOf({ before, after }: Row): string {
  return after === undefined ? `removed line ${before}` : `line ${after}`;
}

export function wordsOf(comments: readonly LineComment[]): string {
  return comments.filter(({ text }) => text.trim())
    .sort((a, b) => a.digest.localeCompare(b.digest) || a.at - b.at)
    .map(({ place, quote, text }) => `${place}:\n${quote ? `> ${quote}\n` : ""}${text.trim()}`)
    .join("\n\n");
}

/** This browser's comments on some patches of a mission. Its tabs share them, and a reload keeps them. */
export function useComments(mission: string, digests: readonly string[]): Comments {
  const key = `comments ${mission}`;
  const [kept, setKept] = useState<readonly LineComment[]>([]);
  /** What storage would not take, in a browser that refuses it or has no room. */
  const unstored = useRef<readonly LineComment[]>();
  useEffect(() => {
    const look = (): void => setKept(unstored.current ?? stored(key));
    look();
    addEventListener("storage", look);
    addEventListener("pageshow", look);
    return () => {
      removeEventListener("storage", look);
      removeEventListener("pageshow", look);
    };
  }, [key]);

  const change = (edit: (old: readonly LineComment[]) => readonly LineComment[]): void => {
    const next = edit(unstored.current ?? stored(key));
    unstored.current = store(key, next) ? undefined : next;
    setKept(next);
  };
  const amend = (comment: LineComment, fields: Partial<LineComment>): void =>
    change((old) => old.map((each) => isSame(each, comment) ? { ...each, ...fields } : each));
  const all = kept.filter(({ digest }) => digests.includes(digest));
  return {
    all,
    words: wordsOf(all),
    add(digest, { path, commit }, row): void {
      const place = `${path}${commit ? ` in commit ${commit}` : ""}, ${placeOf(row)}`;
      const comment = { digest, at: row.at, place, text: "" };
      change((old) => [...old.filter((each) => !isSame(each, comment)), comment]);
      quoteOf(row).then((quote) => quote && amend(comment, { quote }));
    },
    write: (comment, text) => amend(comment, { text }),
    remove: (gone) => change((old) => old.filter((each) => !gone.some((it) => isSame(it, each)))),
  };
}

/** A patch may hold what a message may not, by a waiver. Such a line goes by its number alone. */
async function quoteOf({ text }: Row): Promise<string | undefined> {
  const quote = clip(text.trim(), QUOTE_CHARS);
  const scanner = await import("../../protocol/safety/scan.ts").catch(() => undefined);
  const isClean = scanner && [text, quote].every((it) => scanner.scanText(it, "full").length === 0);
  return isClean ? quote : undefined;
}

function isSame(a: LineComment, b: LineComment): boolean {
  return a.digest === b.digest && a.at === b.at;
}

function stored(key: string): readonly LineComment[] {
  try {
    return JSON.parse(localStorage.getItem(key) ?? "[]");
  } catch {
    return [];
  }
}

function store(key: string, comments: readonly LineComment[]): boolean {
  try {
    if (comments.length > 0) localStorage.setItem(key, JSON.stringify(comments));
    else localStorage.removeItem(key);
    return true;
  } catch {
    return false;
  }
}
