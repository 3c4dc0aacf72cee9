import { type MessageFormatElement, parse, TYPE } from "@formatjs/icu-messageformat-parser";
import { quoted } from "../reasons.ts";
import { LOCALE_LIMITS } from "./limits.ts";

/** One text of a locale file, taken apart. Placeholders are in one spelling each: `{{name}}`. */
export interface Message {
  /** What a translation must have too: each value that is shown, and each case of a `select`. */
  readonly shown: Set<string>;
  /** The values that the program must supply, be it only to choose a plural form. */
  readonly supplied: Set<string>;
  /** The text between the placeholders. */
  prose: string;
}

/** The kinds of placeholder that a source text has. The same signs in another are only signs. */
export interface Syntax {
  readonly icu: boolean;
  readonly printf: boolean;
  /** Without it, `%{n}` is `{n}` with a percent sign in front, as Turkish writes it. */
  readonly percentBrace: boolean;
}

export const PLURAL_CATEGORIES = ["zero", "one", "two", "few", "many", "other"];

const ICU_ARGUMENT =
  /(?<!\{)\{ *[\w.-]+\s*,\s*(?:plural|selectordinal|select|number|date|time)\s*[,}]/;
const PRINTF = /%%|%(?:([1-9]\d?)\$|\((\w{1,80})\))?[-+#]?\d{0,2}(?:\.\d\d?)?(?:ll?)?([sdiuf@])/g;
const BRACED = /\{\{\{?([^{}]{1,200})\}\}\}?|(%?)\{ ?([\w.$\u00c0-\uffff-]{1,80}) ?\}/g;
// Each language orders and chooses the parts of a date for itself.
const DATE_FORMAT = /%[-_]?[YyBbmHIM](?![A-Za-z\d])/;

/** Whether `text` has an argument that only ICU has, such as `{n, plural, …}`. */
export function isIcu(text: string): boolean {
  return ICU_ARGUMENT.test(text);
}

/** The syntax of the forms of one source text, in a file that is or is not written for ICU. */
export function syntaxOf(texts: readonly string[], inIcuFile: boolean): Syntax {
  const percentBrace = texts.some((text) => text.includes("%{"));
  const hasPrintf = (text: string): boolean =>
    !DATE_FORMAT.test(text) && [...text.matchAll(PRINTF)].some(([all]) => all !== "%%");
  return {
    icu: texts.some(isIcu) ||
      (inIcuFile && !percentBrace && texts.every((text) => typeof parseIcu(text) !== "string")),
    printf: texts.some(hasPrintf),
    percentBrace,
  };
}

/** The parts of `text`, or what is wrong with it as an ICU message. */
export function readMessage(text: string, syntax: Syntax): Message | string {
  const message: Message = { shown: new Set(), supplied: new Set(), prose: "" };
  const show = (placeholder: string): string => {
    message.shown.add(placeholder);
    message.supplied.add(placeholder);
    return " ";
  };
  if (syntax.icu || isIcu(text)) {
    const elements = parseIcu(text);
    const fault = typeof elements === "string" ? elements : gather(elements, message);
    if (fault) return fault;
  } else {
    message.prose = text.replace(BRACED, (_, double?: string, percent?: string, name?: string) => {
      if (double === undefined) return show(`${syntax.percentBrace ? percent : ""}{${name}}`);
      return show(`{{${double.split(",")[0]!.replace(/^\s*-/, "").trim()}}}`);
    });
  }
  if (syntax.printf) {
    let next = 0;
    message.prose = message.prose.replace(PRINTF, (all, place, name, type) => {
      if (all === "%%") return " ";
      return show(name ? `%(${name})${type}` : `%${place ?? ++next}$${type}`);
    });
  }
  return message;
}

function parseIcu(text: string): MessageFormatElement[] | string {
  if (!text.includes("{")) return [{ type: TYPE.literal, value: text }];
  // The parser recurses into each of these.
  if ((text.match(/,\s*(?:plural|select)/g)?.length ?? 0) > LOCALE_LIMITS.choices) {
    return `it has over ${LOCALE_LIMITS.choices} plurals and selects`;
  }
  try {
    return parse(text, { ignoreTag: true, shouldParseSkeletons: false });
  } catch (error) {
    return (error as Error).message.replaceAll("_", " ").toLowerCase();
  }
}

/** Adds `elements` to `message`. `counted` is the argument for which `#` stands. */
function gather(
  elements: readonly MessageFormatElement[],
  message: Message,
  counted?: string,
): string | undefined {
  for (const element of elements) {
    if (element.type === TYPE.literal) {
      message.prose += `${element.value} `;
      continue;
    }
    const name = element.type === TYPE.pound ? counted! : element.value;
    message.supplied.add(`{${name}}`);
    if (element.type !== TYPE.plural && element.type !== TYPE.select) {
      message.shown.add(`{${name}}`);
      continue;
    }
    for (const [choice, { value }] of Object.entries(element.options)) {
      if (element.type === TYPE.select) message.shown.add(`{${name}, select, ${choice}}`);
      else if (!choice.startsWith("=") && !PLURAL_CATEGORIES.includes(choice)) {
        return `${quoted(choice)} is none of the plural categories ${PLURAL_CATEGORIES.join(", ")}`;
      }
      const fault = gather(value, message, element.type === TYPE.plural ? name : counted);
      if (fault) return fault;
    }
  }
  return undefined;
}
