import type { Context } from "../finding.ts";
import { phrase } from "../phrase.ts";
import { type Changes, type StartTag, writeStartTag } from "./tag.ts";

/** All that is known of the element at fault. */
export interface Subject {
  /** Absent where the finding does not show a whole start tag. */
  readonly start: StartTag | undefined;
  readonly context: Context;
}

export interface Remedy {
  readonly action: string;
  /** What to write in place of the element's start tag, unless `action` says otherwise. */
  readonly markup?: string | undefined;
  /** What a person must supply or confirm. Absent where the repair is mechanical. */
  readonly needs?: string | undefined;
}

/** Marks the place in `markup` for words that only a person can choose. */
export function blank(what: string): string {
  return `[TODO: ${what}]`;
}

export function attribute({ start }: Subject, name: string): string | undefined {
  return start?.attributes.get(name)?.trim() || undefined;
}

export function rewrite({ start }: Subject, changes: Changes): string | undefined {
  return start && writeStartTag(start, changes);
}

/** Singles the element out by its most telling mark: `the link to "/map"`. */
export function identify(subject: Subject, noun: string): string {
  const { text, before, after } = subject.context;
  const source = attribute(subject, "src") ?? attribute(subject, "data");
  const marks: [string, string | undefined][] = [
    ["that reads", text],
    ["to", attribute(subject, "href")],
    ["from", source?.startsWith("data:") ? undefined : source],
    ["named", attribute(subject, "name")],
    ["with the id", attribute(subject, "id")],
    ["after", before],
    ["before", after],
    ["of class", attribute(subject, "class")],
  ];
  const mark = marks.find(([, value]) => value);
  return mark ? `the ${noun} ${mark[0]} "${phrase(mark[1]!)}"` : `the ${noun}`;
}
