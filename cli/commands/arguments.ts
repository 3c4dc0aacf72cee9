import { InvalidArgumentError } from "commander";
import { invalid } from "../../protocol/errors.ts";
import { parse, quote } from "../../protocol/parse.ts";
import { Duration, durationMs } from "../../protocol/text/duration.ts";

export function wholeNumber(least: number, most: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
  };
}

/** The value of `--jobs`. */
export const jobCount: (text: string) => number = wholeNumber(1, 64);

export function commaList(text: string): string[] {
  return text.split(",").map((item) => item.trim()).filter((item) => item !== "");
}

export function shellCommand(text: string): string {
  if (text.trim() !== "") return text;
  throw new InvalidArgumentError("Give a command for the shell, such as ./script.sh.");
}

export function lengthOfTime(text: string): number {
  return durationMs(parse(Duration, text, "The length of time"))!;
}

export const HALL_HELP = "the hall's address (default: the one joined last)";

/** A hall's address, with no path. */
export function hallAddress(text: string): string {
  const url = URL.parse(/^[a-z]+:\/\//i.test(text) ? text : `http://${text}`);
  if (url && ["http:", "https:"].includes(url.protocol) && !url.username) return url.origin;
  throw new InvalidArgumentError("Give an address such as http://127.0.0.1:8000.");
}

/** The two sides of each `NAME=VALUE`. */
export function pairs(given: readonly string[], form: string): [string, string][] {
  return given.map((text) => {
    const at = text.indexOf("=");
    if (at > 0 && at < text.length - 1) return [text.slice(0, at), text.slice(at + 1)];
    throw invalid("The command line", [{ where: quote(text), message: `write it as ${form}` }]);
  });
}

/** An amount of US dollars, with or without its sign. */
export function dollars(text: string): number {
  const amount = Number(/^\$?(\d{0,6}\.?\d{1,6})$/.exec(text.trim())?.[1]);
  if (amount > 0 && amount < 1_000_000) return amount;
  throw new InvalidArgumentError("It must be US dollars, above 0 and under a million: 5, or 0.50.");
}

/** For a flag that can be repeated. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}
