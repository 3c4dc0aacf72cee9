import type { Pattern } from "../pattern.ts";
import { ExactNumber, isInteger, isNumber } from "./number.ts";
import type { KeywordCheck, Schema } from "./run.ts";
import {
  isArray,
  isObject,
  isString,
  type Json,
  type JsonObject,
  type Path,
  shown,
} from "./value.ts";

/** One keyword in one schema, as its compiler sees it. */
export interface Site {
  readonly name: string;
  readonly value: Json;
  /** The schema object that holds it. */
  readonly siblings: JsonObject;
  readonly owner: Schema;
  /** Compiles, once, the subschema at `path` from the owner. */
  subschema(value: Json, ...path: Path): Schema;
  pattern(source: string): Pattern;
  /** Gives the target of a `$ref`, which is known once the whole schema has been read. */
  reference(uri: string): () => Schema;
  /** `problem` says what is wrong with the keyword, then the cure. */
  refuse(problem: string): never;
}

/** Vets a keyword's value, and gives its test, if it has one of its own. */
export type Keyword = (site: Site) => KeywordCheck | undefined;

export function mustBe(site: Site, what: string): never {
  return site.refuse(`${site.name} must be ${what}, not ${shown(site.value)}`);
}

export function stringOf(site: Site): string {
  return isString(site.value) ? site.value : mustBe(site, "a string");
}

export function countOf(site: Site): number {
  const { value } = site;
  if (isNumber(value) && isInteger(value)) {
    const count = value instanceof ExactNumber ? Number(value.text) : value;
    if (count >= 0) return count;
  }
  return mustBe(site, "a whole number, 0 or more");
}

export function namesOf(site: Site, value: Json): readonly string[] {
  if (isArray(value) && value.every(isString)) return value;
  return site.refuse(`${site.name} takes a list of names such as ["id"], not ${shown(value)}`);
}

export function membersOf(site: Site): [string, Json][] {
  return isObject(site.value) ? [...site.value] : mustBe(site, "an object");
}

export function schemaOf(site: Site): Schema {
  return site.subschema(site.value, site.name);
}

export function schemaListOf(site: Site): Schema[] {
  const { value } = site;
  if (!isArray(value) || value.length === 0) mustBe(site, "a list of one or more schemas");
  return value.map((item, index) => site.subschema(item, site.name, index));
}

export function schemaMapOf(site: Site): Map<string, Schema> {
  return new Map(membersOf(site).map(([key, item]) => [key, site.subschema(item, site.name, key)]));
}

/** A test of one type of value, which all other types pass. */
export function only<Value extends Json>(
  is: (value: Json) => value is Value,
  check: (value: Value, visit: Parameters<KeywordCheck>[1]) => boolean,
): KeywordCheck {
  return (value, visit) => !is(value) || check(value, visit);
}
