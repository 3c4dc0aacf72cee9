import { suggest } from "../../text/suggest.ts";
import { clip, counted, quoted } from "../reasons.ts";
import { compareNumbers, isInteger, isMultiple, isNumber, type JsonNumber } from "./number.ts";
import { FORMATS } from "./formats.ts";
import { countOf, type Keyword, membersOf, mustBe, namesOf, only, stringOf } from "./keyword.ts";
import type { KeywordCheck, Visit } from "./run.ts";
import {
  identity,
  isArray,
  isObject,
  isString,
  type Json,
  type JsonObject,
  shown,
  typeOf,
} from "./value.ts";

const TYPES = ["string", "integer", "number", "boolean", "null", "array", "object"];

/** The keywords that test a value itself, cheapest first. */
export const ASSERTIONS: Readonly<Record<string, Keyword>> = {
  type(site) {
    const names = isArray(site.value) ? site.value : [site.value];
    if (names.length === 0) mustBe(site, "a type, or a list of one or more");
    for (const name of names) {
      if (name === null) site.refuse('write the type "null" in quotes');
      if (!isString(name)) mustBe(site, "a type, or a list of types");
      else if (!TYPES.includes(name)) {
        site.refuse(`unknown type ${quoted(name)}; ${suggest(name, TYPES)}`);
      }
    }
    const types = new Set(names);
    const expected = `type ${[...types].join(" or ")}`;
    return (value, visit) =>
      types.has(typeOf(value)) || (types.has("integer") && isNumber(value) && isInteger(value)) ||
      visit.fail(expected, value);
  },
  const: (site) => oneOfValues([site.value]),
  enum: (site) => isArray(site.value) ? oneOfValues(site.value) : mustBe(site, "a list"),

  minimum: bound("at least", (order) => order >= 0),
  maximum: bound("at most", (order) => order <= 0),
  exclusiveMinimum: bound("more than", (order) => order > 0),
  exclusiveMaximum: bound("less than", (order) => order < 0),
  multipleOf(site) {
    const divisor = site.value;
    if (!isNumber(divisor) || compareNumbers(divisor, 0) <= 0) mustBe(site, "a number above 0");
    const expected = `a multiple of ${shown(divisor)}`;
    return only(isNumber, (value, visit) => {
      if (!Number.isSafeInteger(value) || !Number.isSafeInteger(divisor)) {
        spendOnDecimals(visit, value, divisor);
      }
      return isMultiple(value, divisor) || visit.fail(expected, value);
    });
  },

  minLength: size(isString, "at least", "character", codePoints),
  maxLength: size(isString, "at most", "character", codePoints),
  minItems: size(isArray, "at least", "item", (items) => items.length),
  maxItems: size(isArray, "at most", "item", (items) => items.length),
  minProperties: size(isObject, "at least", "member", (object) => object.size),
  maxProperties: size(isObject, "at most", "member", (object) => object.size),

  required(site) {
    const names = namesOf(site, site.value);
    return only(isObject, (object, visit) => hasAll(object, names, visit, "this required member"));
  },
  dependentRequired(site) {
    const needs = membersOf(site).map(([name, others]) =>
      [name, namesOf(site, others), `this member, since ${quoted(name)} is there`] as const
    );
    return only(
      isObject,
      (object, visit) =>
        visit.all(
          needs,
          ([name, others, why]) => !object.has(name) || hasAll(object, others, visit, why),
        ),
    );
  },

  format(site) {
    const name = stringOf(site);
    const format = FORMATS.get(name) ?? site.refuse(
      `the format ${quoted(name)} is not supported; write a pattern in its place, or ` +
        suggest(name, [...FORMATS.keys()]),
    );
    const expected = `the format ${name}, as in "${format.example}"`;
    return only(isString, (text, visit) => {
      visit.budget.spend(8 + (text.length >> 2));
      return format.test(text) || visit.fail(expected, text);
    });
  },
  pattern(site) {
    const pattern = site.pattern(stringOf(site));
    const expected = `a match for the pattern ${clip(stringOf(site))}`;
    return only(
      isString,
      (text, visit) => visit.budget.matches(pattern, text) || visit.fail(expected, text),
    );
  },
  uniqueItems(site) {
    if (typeof site.value !== "boolean") mustBe(site, "true or false");
    if (!site.value) return undefined;
    return only(isArray, (items, visit) => {
      const firsts = new Map<string, number>();
      return visit.all(items.keys(), (index) => {
        visit.budget.spend(8);
        const key = identity(items[index]!, visit.budget.spend);
        const first = firsts.get(key);
        if (first === undefined) firsts.set(key, index);
        return first === undefined ||
          visit.fail("a unique item", () => `a repeat of item ${first}`, index);
      });
    });
  },
};

function oneOfValues(values: readonly Json[]): KeywordCheck {
  const known = new Set(values.map((value) => identity(value)));
  const types = new Set(values.map(typeOf));
  const choices = values.slice(0, 10).map((value) => clip(identity(value))).join(", ");
  const more = values.length > 10 ? ` and ${values.length - 10} more` : "";
  const expected = values.length === 1 ? choices : `one of [${choices}]${more}`;
  return (value, visit) =>
    (types.has(typeOf(value)) && known.has(identity(value, visit.budget.spend))) ||
    visit.fail(expected, value);
}

function bound(words: string, holds: (order: number) => boolean): Keyword {
  return (site) => {
    const limit = isNumber(site.value) ? site.value : mustBe(site, "a number");
    const expected = `${words} ${shown(limit)}`;
    return only(isNumber, (value, visit) => {
      if (typeof value !== "number" || typeof limit !== "number") {
        spendOnDecimals(visit, value, limit);
      }
      return holds(compareNumbers(value, limit)) || visit.fail(expected, value);
    });
  };
}

function spendOnDecimals(visit: Visit, ...numbers: JsonNumber[]): void {
  for (const each of numbers) visit.budget.spend(typeof each === "number" ? 12 : each.text.length);
}

function size<Value extends Json>(
  is: (value: Json) => value is Value,
  words: "at least" | "at most",
  unit: string,
  measure: (value: Value, visit: Visit) => number,
): Keyword {
  return (site) => {
    const limit = countOf(site);
    const expected = `${words} ${counted(limit, unit)}`;
    return only(is, (value, visit) => {
      const count = measure(value, visit);
      return (words === "at least" ? count >= limit : count <= limit) ||
        visit.fail(expected, () => counted(count, unit));
    });
  };
}

function codePoints(text: string, visit: Visit): number {
  visit.budget.spend(text.length >> 4);
  let count = 0;
  for (let index = 0; index < text.length; count++) {
    index += text.codePointAt(index)! > 0xffff ? 2 : 1;
  }
  return count;
}

function hasAll(object: JsonObject, names: readonly string[], visit: Visit, why: string): boolean {
  return visit.all(names, (name) => object.has(name) || visit.fail(why, () => "nothing", name));
}
