import type * as z from "zod";
import { GuildError, invalid, type Problem } from "./errors.ts";
import { LIMITS } from "./limits.ts";
import { fromUtf8 } from "./text/decode.ts";
import { closest, suggest } from "./text/suggest.ts";

type Path = readonly PropertyKey[];

/** How many unknown fields of one mapping a message names. */
const SHOWN_FIELDS = 5;

/** A path as a reader would write it: `roles.cleaner.outputs["clean.csv"][0]`. */
export function formatPath(path: Path): string {
  const parts = path.map((key, index) => {
    if (typeof key === "number") return `[${key}]`;
    const name = String(key);
    if (!/^[A-Za-z_][\w-]{0,63}$/.test(name)) return `[${quote(name)}]`;
    return index === 0 ? name : `.${name}`;
  });
  return parts.join("") || "(top level)";
}

/** A user's value inside a message: quoted, escaped and short. */
export function quote(value: unknown): string {
  const text = JSON.stringify(value) ?? "nothing";
  return text.length > 80 ? `${text.slice(0, 77).toWellFormed()}…` : text;
}

/** Parses at a door. Throws `invalid_input`, with the place and the cure of each fault. */
export function parse<T extends z.ZodType>(
  schema: T,
  value: unknown,
  subject: string,
): z.output<T> {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  throw invalid(subject, problemsOf(schema, value));
}

/** Reads JSON from outside: well-formed UTF-8, of bounded depth, with no lone surrogates. */
export function parseJson(bytes: Uint8Array, subject: string): unknown {
  let value: unknown;
  try {
    value = JSON.parse(fromUtf8(bytes) ?? "");
  } catch {
    throw new GuildError("invalid_input", `${subject} is not JSON.`, {
      next: "Send one JSON document, in UTF-8.",
    });
  }
  vetJson(value, subject);
  return value;
}

/** Refuses data that has no canonical form, or that is nested too deeply to walk. */
export function vetJson(value: unknown, subject: string): void {
  if (!isSound(value, 0)) refuseFault(value, subject, []);
}

/** What `refuseFault` finds, without the cost of keeping its place. */
function isSound(value: unknown, depth: number): boolean {
  if (typeof value === "string") return value.isWellFormed();
  if (typeof value === "number") return Number.isFinite(value);
  if (typeof value !== "object" || value === null) return true;
  if (depth >= LIMITS.jsonDepth) return false;
  if (Array.isArray(value)) return value.every((item) => isSound(item, depth + 1));
  for (const key of Object.keys(value)) {
    const field = (value as Record<string, unknown>)[key];
    if (key === "__proto__" || !key.isWellFormed() || !isSound(field, depth + 1)) return false;
  }
  return true;
}

function refuseFault(value: unknown, subject: string, path: PropertyKey[]): void {
  const refuse = (message: string): never => {
    throw invalid(subject, [{ where: formatPath(path.slice(0, 8)), message }]);
  };
  if (typeof value === "string" && !value.isWellFormed()) {
    refuse("holds half of a surrogate pair; send well-formed Unicode");
  }
  if (typeof value === "number" && !Number.isFinite(value)) refuse("must be a finite number");
  if (typeof value !== "object" || value === null) return;
  if (path.length >= LIMITS.jsonDepth) {
    refuse(`is nested over ${LIMITS.jsonDepth} deep; flatten it`);
  }
  const isList = Array.isArray(value);
  for (const [key, child] of Object.entries(value)) {
    if (key === "__proto__" || !key.isWellFormed()) refuse(`cannot have the key ${quote(key)}`);
    path.push(isList ? Number(key) : key);
    refuseFault(child, subject, path);
    path.pop();
  }
}

function problemsOf(schema: z.ZodType, value: unknown): Problem[] {
  // The error map is the one place where zod shows the schema that raised an issue, and so the
  // field names to suggest. It is only paid for once a parse has failed.
  const { error } = schema.safeParse(value, { error: describe, reportInput: true });
  return flattenAll(error?.issues ?? [], []);
}

/** A misspelt field is one mistake, so the field that it stands for is not also called missing. */
function flattenAll(issues: readonly z.core.$ZodIssue[], parent: Path): Problem[] {
  const slips = new Map(
    issues.flatMap((issue) =>
      issue.code === "unrecognized_keys" ? [[formatPath(issue.path), issue.keys] as const] : []
    ),
  );
  const isMisspelt = ({ input, path }: z.core.$ZodIssue): boolean =>
    input === undefined && path.length > 0 &&
    (slips.get(formatPath(path.slice(0, -1))) ?? []).slice(0, SHOWN_FIELDS)
      .some((key) => closest(key, [String(path.at(-1))]));
  return issues.filter((issue) => !isMisspelt(issue)).flatMap((issue) => flatten(issue, parent));
}

function flatten(issue: z.core.$ZodIssue, parent: Path): Problem[] {
  const path = [...parent, ...issue.path];
  if (issue.code === "invalid_key") {
    return issue.issues.map(({ message }) => ({ where: formatPath(path), message }));
  }
  if (issue.code === "invalid_union") {
    // Of a union's branches, report on the one whose shape the input has.
    const near = issue.errors.filter((branch) =>
      !branch.some((inner) =>
        inner.path.length === 0 && (inner.code === "invalid_type" || inner.code === "invalid_value")
      )
    ).sort((a, b) =>
      a.length - b.length
    )[0];
    if (near) return flattenAll(near, path);
    if (issue.errors.length === 0 && "discriminator" in issue) path.pop();
  }
  return [{ where: formatPath(path), message: issue.message }];
}

const TYPE_NAMES: Record<string, string> = {
  string: "text",
  array: "a list",
  object: "a mapping of fields",
  record: "a mapping",
  int: "a whole number",
  number: "a number",
  boolean: "true or false",
};
const UNITS: Record<string, string> = { string: " characters", array: " items" };

function describe(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case "invalid_type": {
      const fields = fieldsOf(issue);
      const wanted = fields.length > 0 && fields.length <= 8
        ? `a mapping with the fields ${fields.join(", ")}`
        : typeName(issue.expected);
      if (issue.input === undefined) return `is missing; add it, as ${wanted}`;
      if (issue.input === null) return `has no value; fill it in, as ${wanted}`;
      return `must be ${wanted}, not ${quote(issue.input)}${typeCure(issue.expected, issue.input)}`;
    }
    case "unrecognized_keys": {
      const known = fieldsOf(issue);
      return issue.keys.slice(0, SHOWN_FIELDS)
        .map((key) => `unknown field ${quote(key)}; ${suggest(key, known)}`).join(" Also: ");
    }
    case "invalid_value":
      return unknownChoice("value", issue.input, issue.values);
    case "invalid_union": {
      if (typeof issue.discriminator !== "string") {
        const types = issue.errors.flat().flatMap((inner) =>
          inner.code === "invalid_type" ? typeName(inner.expected) : []
        );
        const wanted = [...new Set(types)].join(" or ");
        if (issue.input === undefined) return `is missing; add it${wanted && `, as ${wanted}`}`;
        return `cannot be ${quote(issue.input)}${wanted && `; write it as ${wanted}`}`;
      }
      const choices = (issue.inst as z.ZodType)._zod.propValues?.[issue.discriminator] ?? [];
      const given = (issue.input as Record<string, unknown>)[issue.discriminator];
      return unknownChoice(issue.discriminator, given, [...choices]);
    }
    case "too_big":
      return `is too ${UNITS[issue.origin] ? "long" : "big"}; the most is ${issue.maximum}` +
        (UNITS[issue.origin] ?? "");
    case "too_small":
      if (UNITS[issue.origin] && issue.minimum === 1) return "is empty; fill it in";
      return `is too small; the least is ${issue.minimum}${UNITS[issue.origin] ?? ""}`;
    default:
      return undefined;
  }
}

function fieldsOf({ inst }: z.core.$ZodRawIssue): string[] {
  return Object.keys((inst as z.ZodObject | undefined)?.shape ?? {});
}

function typeName(expected: string): string {
  return TYPE_NAMES[expected] ?? expected;
}

function typeCure(expected: string, given: unknown): string {
  if (expected === "array") return "; put it between [ and ]";
  return expected === "string" && typeof given !== "object" ? "; put it in quotes" : "";
}

function unknownChoice(what: string, given: unknown, choices: readonly unknown[]): string {
  const names = choices.map(String);
  if (given === undefined) return `has no ${what}; use one of: ${names.join(", ")}`;
  return `unknown ${what} ${quote(given)}; ${suggest(String(given), names)}`;
}
