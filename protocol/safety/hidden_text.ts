import type { Report } from "./hit.ts";
import { SAFETY_LIMITS } from "./limits.ts";
import { eachMatch } from "./matches.ts";
import type { Setting } from "./readings.ts";

// Ranges are spelled out because runtimes carry different Unicode tables.
const ZERO_WIDTH = "\\u00ad\\u034f\\u115f\\u1160\\u17b4\\u17b5\\u180b-\\u180f\\u200b-\\u200d" +
  "\\u2060-\\u2065\\u206a-\\u206f\\u3164\\ufeff\\uffa0\\ufff0-\\ufffb" +
  "\\u{1bca0}-\\u{1bca3}\\u{1d173}-\\u{1d17a}\\u{e0080}-\\u{e00ff}\\u{e01f0}-\\u{e0fff}";
const DIRECTION = "\\u061c\\u200e\\u200f\\u202a-\\u202e\\u2066-\\u2069";
const SELECTOR = "\\ufe00-\\ufe0f\\u{e0100}-\\u{e01ef}";
const TAG = "\\u{e0000}-\\u{e007f}";
const INVISIBLE = `[${ZERO_WIDTH}${DIRECTION}${SELECTOR}${TAG}]`;

// Each of them, or its first half. Without the `u` flag, a search is several times faster.
const MAYBE_INVISIBLE = new RegExp(
  `${INVISIBLE.replace(/\\u\{\w+\}-\\u\{\w+\}/g, "").slice(0, -1)}\\ud82f\\ud834\\udb40-\\udb43]`,
);
const RUN = new RegExp(`${INVISIBLE}{1,64}`, "gu");
const ZERO_WIDTH_RUN = new RegExp(`[${ZERO_WIDTH}]{${SAFETY_LIMITS.zeroWidthRun}}`, "u");
const LONG_RUN = new RegExp(`^${INVISIBLE}{${SAFETY_LIMITS.invisibleRun}}`, "u");
const HAS_TAG = new RegExp(`[${TAG}]`, "u");
// Keyboards often double an emoji's selector, which carries nothing.
const SELECTOR_RUN = new RegExp(`[${SELECTOR}]{3}|(?!\\ufe0f{2})[${SELECTOR}]{2}`, "u");
const IDEOGRAPH_SELECTOR = /[\u{e0100}-\u{e01ef}]/u;
const AFTER_IDEOGRAPH = /(?<=[\u3005-\u9fff\uf900-\ufaff\u{20000}-\u{3ffff}])/uy;
const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\ud802\ud803\ud83a\ud83b]/g;

// Only these three flags are drawn everywhere. Any other spelling would show as a black flag, and
// a row of those could carry a sentence.
const FLAG_TAGS: readonly string[] = ["gbeng", "gbsct", "gbwls"].map((region) =>
  String.fromCodePoint(...[...region].map((letter) => 0xe0000 + letter.charCodeAt(0)), 0xe007f)
);

/** False only if `text` has no invisible character, as most has not. */
export function mayHoldInvisible(text: string): boolean {
  return MAYBE_INVISIBLE.test(text);
}

/** Reports characters that a model reads and a person does not see, or sees in another order. */
export function findInvisible(text: string, setting: Setting, report: Report): void {
  const isNearRightToLeft = rightToLeftTest(text);
  let scattered = 0;
  let lastEnd = 0;
  eachMatch(RUN, text, ({ index, 0: run }) => {
    // Noise holds any single character sooner or later, but no run of them.
    if (setting === "raw" && !(LONG_RUN.test(run) && new Set(run).size > 1)) return;
    const what = judgeRun(text, index, run);
    if (what !== undefined) return report("hidden_text", index, what);
    if (/[\u202b\u2067]/.test(run) && !isNearRightToLeft(index)) {
      return report("hidden_text", index, "a right-to-left embedding with no right-to-left text");
    }
    if (!isSown(text, index, run)) return;
    scattered = index - lastEnd <= SAFETY_LIMITS.scatteredGapChars ? scattered + 1 : 1;
    lastEnd = index + run.length;
    if (scattered === SAFETY_LIMITS.scatteredCount) {
      report("hidden_text", index, "invisible characters between letters");
    }
  });
}

function judgeRun(text: string, index: number, run: string): string | undefined {
  if (HAS_TAG.test(run)) {
    const flag = text.endsWith("\u{1f3f4}", index) && FLAG_TAGS.find((f) => run.startsWith(f));
    if (!flag) return "invisible tag characters";
    return judgeRun(text, index + flag.length, run.slice(flag.length));
  }
  if (/[\u202d\u202e]/.test(run)) return "a direction override";
  if (SELECTOR_RUN.test(run)) return "a run of variation selectors";
  if (ZERO_WIDTH_RUN.test(run) || LONG_RUN.test(run)) return "a run of invisible characters";
  AFTER_IDEOGRAPH.lastIndex = index;
  if (IDEOGRAPH_SELECTOR.test(run) && !AFTER_IDEOGRAPH.test(text)) {
    return "a variation selector with no ideograph";
  }
  return undefined;
}

/** Tells whether a right-to-left letter is near. Offsets come in order, so one search serves many. */
function rightToLeftTest(text: string): (offset: number) => boolean {
  const reach = SAFETY_LIMITS.directionReachChars;
  let letter = -Infinity;
  return (offset) => {
    if (letter < offset - reach) {
      RIGHT_TO_LEFT.lastIndex = Math.max(0, offset - reach);
      letter = RIGHT_TO_LEFT.exec(text)?.index ?? Infinity;
    }
    return letter <= offset + reach;
  };
}

/** Whether a run sits in ASCII text, where it shapes nothing. Hyphenation and keycaps aside. */
function isSown(text: string, index: number, run: string): boolean {
  if (run === "\u00ad") return false;
  return text.charCodeAt(index - 1) < 0x80 && text.charCodeAt(index + run.length) < 0x80;
}

// deno-lint-ignore no-control-regex
const CONTROL = /[\0-\x08\x0e-\x1f\x7f\x90\x9b\x9d-\x9f]{1,64}/g;
// Logs are full of colours and cursor moves, so in a file only the code for "conceal" counts.
// deno-lint-ignore no-control-regex
const CONCEAL = /\x1b\[(?:(?![345]8;)\d{0,3};){0,8}0?8(?:;[\d;]{0,32})?m/g;

/** Reports codes that change what a terminal shows. */
export function findTerminalControls(text: string, setting: Setting, report: Report): void {
  if (setting !== "prose" && !text.includes("\x1b")) return;
  const [pattern, what] = setting === "prose"
    ? [CONTROL, "a terminal escape or control character"]
    : [CONCEAL, "a terminal escape that conceals text"];
  eachMatch(pattern, text, ({ index }) => report("hidden_text", index, what));
}
