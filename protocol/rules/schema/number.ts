import { compareDecimals, DECIMAL, type Decimal, decimalOf } from "../records/decimal.ts";
import { SCHEMA_LIMITS } from "./limits.ts";

/** A number that a double would round, such as a long id. */
export class ExactNumber {
  constructor(readonly text: string, readonly decimal: Decimal) {}
}

/** A double stands for its shortest decimal spelling, so 0.3 is a multiple of 0.1. */
export type JsonNumber = number | ExactNumber;

/** Any decimal of up to this many digits survives a trip through a double. */
export const SAFE_DIGITS = 15;

/** The number that a JSON literal spells, with nothing rounded, or `undefined` if it is too long. */
export function readNumber(text: string): JsonNumber | undefined {
  const double = Number(text);
  if ((text.length <= SAFE_DIGITS && !/[eE]/.test(text)) || String(double) === text) return double;
  if (text.length > SCHEMA_LIMITS.numberChars || !DECIMAL.test(text)) return undefined;
  const exact = new ExactNumber(text, decimalOf(text));
  return Number.isFinite(double) && compareNumbers(exact, double) === 0 ? double : exact;
}

export function isNumber(value: unknown): value is JsonNumber {
  return typeof value === "number" || value instanceof ExactNumber;
}

export function isInteger(value: JsonNumber): boolean {
  return typeof value === "number" ? Number.isInteger(value) : lastPlace(value.decimal) >= 0;
}

/** Negative if `a` is less than `b`, zero if they are equal, and otherwise positive. */
export function compareNumbers(a: JsonNumber, b: JsonNumber): number {
  if (typeof a === "number" && typeof b === "number") return a - b;
  return compareDecimals(toDecimal(a), toDecimal(b));
}

/** Whether `value` is a whole multiple of the positive `divisor`. */
export function isMultiple(value: JsonNumber, divisor: JsonNumber): boolean {
  if (Number.isSafeInteger(value) && Number.isSafeInteger(divisor)) {
    return (value as number) % (divisor as number) === 0;
  }
  const [x, y] = [toDecimal(value), toDecimal(divisor)];
  if (x.sign === 0) return true;
  if (lastPlace(x) < lastPlace(y)) return false;
  // A divisor has under four factors of 2 or 5 for each digit, and further tens add nothing.
  const tens = Math.min(lastPlace(x) - lastPlace(y), 4 * y.digits.length);
  return BigInt(x.digits) * 10n ** BigInt(tens) % BigInt(y.digits) === 0n;
}

function toDecimal(value: JsonNumber): Decimal {
  return typeof value === "number" ? decimalOf(value) : value.decimal;
}

/** The power of ten of the last digit that is not zero. */
function lastPlace({ magnitude, digits }: Decimal): number {
  return magnitude - digits.length;
}
