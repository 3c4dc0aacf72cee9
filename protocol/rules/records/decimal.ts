/** A number as JSON or a spreadsheet writes it: `-1.5`, `+2`, `.5`, `6.02e23`. */
export const DECIMAL = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d+))?(?:[eE]([+-]?\d{1,9}))?$/;

/** The value `sign` × 0.`digits` × 10^`magnitude`, with no zero at either end of `digits`. */
export interface Decimal {
  readonly sign: -1 | 0 | 1;
  readonly digits: string;
  readonly magnitude: number;
}

/** The exact value of `text`, which `DECIMAL` matches, or of a number's shortest spelling. */
export function decimalOf(text: string | number): Decimal {
  const [, sign, whole = "", fraction = "", exponent = "0"] = DECIMAL.exec(String(text))!;
  const all = whole + fraction;
  const start = all.search(/[1-9]/);
  if (start === -1) return { sign: 0, digits: "", magnitude: 0 };
  let end = all.length;
  while (all[end - 1] === "0") end--;
  return {
    sign: sign === "-" ? -1 : 1,
    digits: all.slice(start, end),
    magnitude: whole.length - start + Number(exponent),
  };
}

/** Negative if `a` is less than `b`, zero if they are equal, positive otherwise. Never rounds. */
export function compareDecimals(a: Decimal, b: Decimal): number {
  if (a.sign !== b.sign) return a.sign - b.sign;
  if (a.magnitude !== b.magnitude) return a.sign * (a.magnitude - b.magnitude);
  return a.digits === b.digits ? 0 : a.digits < b.digits ? -a.sign : a.sign;
}

/** Whether `part / whole` is at least `share`, taken as it was written: 7 of 100 reaches 0.07. */
export function reachesShare(part: number, whole: number, share: number): boolean {
  const { digits, magnitude } = decimalOf(share);
  const places = BigInt(digits.length - magnitude);
  return BigInt(part) * 10n ** places >= BigInt(digits) * BigInt(whole);
}
