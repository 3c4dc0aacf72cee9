import * as z from "zod";
import type { RuleKind } from "../../protocol/rules/kinds.ts";
import { Rule } from "../../protocol/rules/mod.ts";

export type Schema = z.core.JSONSchema.JSONSchema;

/** Each kind of rule as the form offers it: its name, and what it is for. The commonest are first. */
export const KINDS: Readonly<Record<RuleKind, readonly [name: string, use: string]>> = {
  table: ["Table", "it has these columns and types"],
  covers: ["Covers", "no row of another file is lost"],
  text: ["Text", "it has these words, headings or length"],
  review: ["Review", "a person accepts it"],
  answers: ["Answers", "it agrees with a hidden sample"],
  quotes: ["Quotes", "it quotes a source exactly"],
  translation: ["Translation", "it translates a locale file"],
  schema: ["Schema", "it fits a JSON Schema"],
  patch: ["Patch", "it is a diff that applies"],
  digest: ["Digest", "it is exactly known bytes"],
  command: ["Command", "a command succeeds on it"],
  tests: ["Tests", "tests pass with it"],
  "pull-request": ["Pull request", "its checks succeed on GitHub"],
};

/** Labels for fields whose own names say too little. A rule's own entry outranks a general one. */
const LABELS: Readonly<Record<string, string>> = {
  exact: "No other rows",
  keep: "Columns that must not change",
  contains: "Must contain",
  absent: "Must not contain",
  matches: "Must match",
  by: "Reviewer's agent id",
  sealed: "Hidden sample",
  "answers.field": "Answer column",
  "answers.min": "Share that must match",
  "quotes.field": "Quote column",
  "quotes.file": "File column",
  maxUnchanged: "Share left unchanged",
  maxLines: "Most lines",
  allow: "May change",
  deny: "Must not change",
  run: "Command",
  sha256: "SHA-256",
  repo: "Repository",
  base: "Base branch",
};

export function fieldLabel(kind: string, field: string): string {
  const words = field.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
  return LABELS[`${kind}.${field}`] ?? LABELS[field] ?? words[0]!.toUpperCase() + words.slice(1);
}

const schemas = new Map<unknown, Schema>();

/** The JSON Schema of a kind of rule, from which its fields are drawn. */
export function schemaOf(kind: unknown): Schema | undefined {
  const rule = Rule.options.find(({ shape }) => shape.rule.value === kind);
  if (rule && !schemas.has(kind)) {
    schemas.set(kind, z.toJSONSchema(rule, { io: "input", unrepresentable: "any" }));
  }
  return schemas.get(kind);
}
