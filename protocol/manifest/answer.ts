import * as z from "zod";
import { ErrorBody, ERRORS, GuildError, tooNew, UPGRADE } from "../errors.ts";
import { Event } from "../mission/chain.ts";
import { formatPath } from "../parse.ts";

// A newer hall may say more than this release knows. In what nobody signed, that is ignored. What is
// signed is taken whole or not at all, since a signature over unknown words promises unknown things.

/** Lists whose items stand alone, so that one of an unknown kind can be passed over. */
const OPEN_LISTS = new Set(["missions", "duties", "offers", "engagements", "next", "messages"]);

/**
 * A hall's answer, less what this release does not know of it, or `undefined` if it is not of a
 * hall's shape at all. Throws `unsupported_version` if it cannot be used without what is unknown.
 */
export function parseAnswer<T extends z.ZodType>(
  schema: T,
  answer: unknown,
): z.output<T> | undefined {
  const whole = schema.safeParse(answer);
  if (whole.success) return whole.data;
  const known = schema.safeParse(knownPart(schema, answer));
  if (known.success) return known.data;
  const { issues } = known.error;
  if (issues.some(({ code, path }) => code === "invalid_type" && path.length <= 1)) {
    return undefined;
  }
  throw tooNew(`The hall's answer has something at ${formatPath(issues[0]!.path.slice(0, 8))}`);
}

function knownPart(schema: z.core.$ZodType, value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodNullable) {
    return knownPart(schema.unwrap(), value);
  }
  if (Array.isArray(value)) {
    return schema instanceof z.ZodArray
      ? value.map((item) => knownPart(schema.element, item))
      : value;
  }
  if (schema instanceof z.ZodUnion) {
    const fitting = schema.options.find((each) =>
      z.safeParse(each, knownPart(each, value)).success
    );
    return fitting ? knownPart(fitting, value) : value;
  }
  if (schema instanceof z.ZodRecord) {
    const entries = Object.entries(value);
    return Object.fromEntries(
      entries.map(([key, item]) => [key, knownPart(schema.valueType, item)]),
    );
  }
  if (!(schema instanceof z.ZodObject) || schema === Event || "payload" in schema.shape) {
    return value;
  }
  const fields = Object.entries(value).filter(([name]) => Object.hasOwn(schema.shape, name));
  return Object.fromEntries(fields.map(([name, field]) => {
    const inner: z.core.$ZodType = schema.shape[name];
    const known = knownPart(inner, field);
    return OPEN_LISTS.has(name) && inner instanceof z.ZodArray && Array.isArray(known)
      ? [name, known.filter((item) => !isOfUnknownKind(inner.element, item))]
      : [name, known];
  }));
}

function isOfUnknownKind(schema: z.core.$ZodType, item: unknown): boolean {
  return z.safeParse(schema, item).error?.issues.every(({ code }) => code === "invalid_value") ??
    false;
}

const AnyRefusal = ErrorBody.extend({ code: z.string() });

/** The refusal that a hall sent, if it is one. A code that is too new keeps the hall's words. */
export function parseRefusal(body: unknown): GuildError | undefined {
  const { data } = AnyRefusal.safeParse(body);
  if (!data) return undefined;
  const { code, message, next } = data;
  if (Object.hasOwn(ERRORS, code)) {
    return new GuildError(code as keyof typeof ERRORS, message, data);
  }
  return new GuildError("unsupported_version", message, {
    ...data,
    next: `${next} This release does not know the refusal ${JSON.stringify(code)}. ${UPGRADE}`,
  });
}
