import canonicalize from "canonicalize";

/**
 * The RFC 8785 form of `value`. Fields that are `undefined` are left out, as in JSON. Throws on
 * what JSON cannot carry, which the library would drop or flatten in silence.
 */
export function canonical(value: unknown): string {
  assertJson(value);
  return canonicalize(value)!;
}

/** Whether two JSON values have the same canonical form. */
export function sameJson(a: unknown, b: unknown): boolean {
  return canonical(a) === canonical(b);
}

function assertJson(value: unknown): void {
  if (value === null || ["string", "number", "boolean"].includes(typeof value)) return;
  if (Array.isArray(value)) {
    for (const item of value) assertJson(item);
    return;
  }
  const prototype = typeof value === "object" ? Object.getPrototypeOf(value) : undefined;
  if (prototype !== Object.prototype && prototype !== null) {
    throw new TypeError(`Cannot canonicalize ${Object.prototype.toString.call(value)}: not JSON`);
  }
  for (const field of Object.values(value as object)) {
    if (field !== undefined) assertJson(field);
  }
}
