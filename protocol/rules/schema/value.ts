import { RULE_LIMITS } from "../limits.ts";
import { clip, counted, quoted } from "../reasons.ts";
import { decimalOf } from "../records/decimal.ts";
import { ExactNumber, isNumber, type JsonNumber, SAFE_DIGITS } from "./number.ts";

/** A JSON value. Objects are maps, so that `__proto__` and `toString` are names like any other. */
export type Json = null | boolean | string | JsonNumber | readonly Json[] | JsonObject;
export type JsonObject = ReadonlyMap<string, Json>;

/** The way from the top of a value to one inside it. */
export type Path = readonly (string | number)[];

export function isObject(value: Json | undefined): value is JsonObject {
  return value instanceof Map;
}

export function isArray(value: Json | undefined): value is readonly Json[] {
  return Array.isArray(value);
}

export function isString(value: Json | undefined): value is string {
  return typeof value === "string";
}

export function typeOf(value: Json): string {
  if (value === null) return "null";
  if (isNumber(value)) return "number";
  return isArray(value) ? "array" : typeof value;
}

/** The JSON Pointer for `path`, as a reason shows it: a very long name is cut. */
export function pointer(path: Path): string {
  return path.map((key) => `/${clip(`${key}`).replaceAll("~", "~0").replaceAll("/", "~1")}`).join(
    "",
  );
}

/** A value as a reason shows it. */
export function shown(value: Json): string {
  if (isString(value)) return quoted(value);
  if (value instanceof ExactNumber) return clip(value.text);
  if (isArray(value)) return `an array of ${counted(value.length, "item")}`;
  return isObject(value) ? `an object with ${counted(value.size, "member")}` : String(value);
}

/** Text that two values share exactly when they are equal. `spend` is told the steps it takes. */
export function identity(value: Json, spend: (steps: number) => void = () => {}): string {
  spend(isString(value) ? 2 + (value.length >> 4) : 2);
  if (isString(value)) return JSON.stringify(value);
  if (value instanceof ExactNumber) {
    spend(value.text.length);
    const { sign, digits, magnitude } = value.decimal;
    return `${sign < 0 ? "-" : ""}0.${digits}e${magnitude}`;
  }
  if (isArray(value)) return `[${value.map((item) => identity(item, spend)).join()}]`;
  if (!isObject(value)) return String(value);
  const names = [...value.keys()].sort();
  return `{${
    names.map((name) => `${identity(name, spend)}:${identity(value.get(name)!, spend)}`)
  }}`;
}

/**
 * The JSON that a parsed mission holds, or `undefined` if `plain` is not JSON or is over `mostChars`.
 * Members are sorted, since signing sorts them and a check must take the same steps before and after.
 */
export function fromPlain(plain: unknown, mostChars: number): Json | undefined {
  let chars = 0;
  const convert = (value: unknown, depth: number): Json | undefined => {
    const scalar = value === null || ["boolean", "string"].includes(typeof value) ||
      Number.isFinite(value);
    chars += scalar ? JSON.stringify(value).length + 1 : 2;
    if (chars > mostChars) return undefined;
    if (scalar) return value as Json;
    if (typeof value !== "object" || depth >= RULE_LIMITS.jsonDepth) return undefined;
    if (Array.isArray(value)) {
      const items = Array.from(value, (item) => convert(item, depth + 1));
      return items.includes(undefined) ? undefined : items as Json[];
    }
    if (![Object.prototype, null].includes(Object.getPrototypeOf(value))) return undefined;
    const members = new Map<string, Json>();
    for (const name of Object.keys(value!).sort()) {
      chars += name.length + 3;
      const member = convert(Reflect.get(value!, name), depth + 1);
      if (member === undefined) return undefined;
      members.set(name, member);
    }
    return members;
  };
  return convert(plain, 0);
}

/** Where `fromPlain` met a whole number so long that the mission's parser may have rounded it. */
export function roundedNumbers(value: Json, path: Path = []): Path[] {
  if (isArray(value) || isObject(value)) {
    return [...value.entries()].flatMap(([key, inner]) => roundedNumbers(inner, [...path, key]));
  }
  const unsafe = typeof value === "number" && Math.abs(value) > 2 ** 53;
  return unsafe && decimalOf(value).digits.length > SAFE_DIGITS ? [path] : [];
}
