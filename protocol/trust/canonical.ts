const NEEDS_NO_ESCAPE = /^[ !#-[\]-~]*$/;

/** Stands in a larger value for one whose canonical form is known already. */
export class CanonicalText {
  constructor(readonly text: string) {}
}

/**
 * The RFC 8785 form of `value`. Fields that are `undefined` are left out, as in JSON. Throws on
 * what JSON cannot carry, which a library would drop or flatten in silence.
 */
export function canonical(value: unknown): string {
  switch (typeof value) {
    case "string":
      if (NEEDS_NO_ESCAPE.test(value)) return `"${value}"`;
      if (value.isWellFormed()) return JSON.stringify(value);
      throw new TypeError("Cannot canonicalize a lone surrogate");
    case "number":
      if (Number.isFinite(value)) return JSON.stringify(value);
      throw new TypeError(`Cannot canonicalize ${value}: not JSON`);
    case "boolean":
      return String(value);
  }
  if (value === null) return "null";
  let members = "";
  if (Array.isArray(value)) {
    for (const item of value) members += `${members && ","}${canonical(item)}`;
    return `[${members}]`;
  }
  const prototype = typeof value === "object" ? Object.getPrototypeOf(value) : undefined;
  if (prototype !== Object.prototype && prototype !== null) {
    if (value instanceof CanonicalText) return value.text;
    throw new TypeError(`Cannot canonicalize ${Object.prototype.toString.call(value)}: not JSON`);
  }
  // The default order is by UTF-16 code unit, as the RFC wants.
  for (const key of Object.keys(value as object).sort()) {
    const field = (value as Record<string, unknown>)[key];
    if (field !== undefined) members += `${members && ","}${canonical(key)}:${canonical(field)}`;
  }
  return `{${members}}`;
}

/** Whether two JSON values have the same canonical form. */
export function sameJson(a: unknown, b: unknown): boolean {
  return canonical(a) === canonical(b);
}
