import { closest } from "../../text/suggest.ts";
import { clip, counted, listed, quoted } from "../reasons.ts";
import {
  countOf,
  type Keyword,
  only,
  schemaListOf,
  schemaMapOf,
  schemaOf,
  type Site,
  stringOf,
} from "./keyword.ts";
import type { Report, Schema, Violation, Visit } from "./run.ts";
import { isArray, isObject, type Json, pointer } from "./value.ts";

const CHOICES_SHOWN = 3;

/** The keywords that apply subschemas. The `unevaluated…` pair must come last. */
export const APPLICATORS: Readonly<Record<string, Keyword>> = {
  properties(site) {
    const schemas = schemaMapOf(site);
    return only(isObject, (object, visit) =>
      visit.all(object, ([name, member]) => {
        const schema = schemas.get(name);
        return !schema || visit.child(schema, member, name);
      }));
  },
  patternProperties(site) {
    const schemas = [...schemaMapOf(site)].map(([source, schema]) => ({
      pattern: site.pattern(source),
      schema,
    }));
    return only(
      isObject,
      (object, visit) =>
        visit.all(
          object,
          ([name, member]) =>
            visit.all(schemas, ({ pattern, schema }) =>
              !visit.budget.matches(pattern, name) || visit.child(schema, member, name)),
        ),
    );
  },
  additionalProperties(site) {
    const declared = new Set(siblingNames(site, "properties"));
    const patterns = siblingNames(site, "patternProperties").map((source) => site.pattern(source));
    const rest = otherMembers(site);
    return only(
      isObject,
      (object, visit) =>
        visit.all(
          object,
          ([name, member]) =>
            declared.has(name) || patterns.some((pattern) => visit.budget.matches(pattern, name)) ||
            rest(name, member, visit),
        ),
    );
  },
  propertyNames(site) {
    const schema = schemaOf(site);
    return only(isObject, (object, visit) =>
      visit.all(object.keys(), (name) => {
        const report = visit.report && firstOnly();
        return visit.probe(schema, name, report) ||
          visit.fail(() => `its name to have ${report!.violations[0]!.expected}`, name, name);
      }));
  },

  prefixItems(site) {
    const schemas = schemaListOf(site);
    return only(
      isArray,
      (items, visit) =>
        visit.all(
          schemas.keys(),
          (index) => index >= items.length || visit.child(schemas[index]!, items[index]!, index),
        ),
    );
  },
  items(site) {
    if (isArray(site.value)) {
      site.refuse("items takes one schema; for a list of them, use prefixItems");
    }
    const schema = schemaOf(site);
    const prefix = site.siblings.get("prefixItems");
    const start = isArray(prefix) ? prefix.length : 0;
    return only(
      isArray,
      (items, visit) =>
        visit.all(
          items.keys(),
          (index) => index < start || visit.child(schema, items[index]!, index),
        ),
    );
  },
  minContains: (site) => void countOf(site),
  maxContains: (site) => void countOf(site),
  contains(site) {
    const schema = schemaOf(site);
    const count = (name: string, absent: number): number => {
      const value = site.siblings.get(name);
      return value === undefined ? absent : countOf({ ...site, name, value });
    };
    const [least, most] = [count("minContains", 1), count("maxContains", Infinity)];
    return only(isArray, (items, visit) => {
      let found = 0;
      for (const [index, item] of items.entries()) {
        if (!visit.probe(schema, item)) continue;
        found++;
        visit.evaluated?.add(index);
      }
      return (found >= least && found <= most) || visit.fail(() => {
        const limit = found < least
          ? `at least ${counted(least, "item")}`
          : `at most ${counted(most, "item")}`;
        return `${limit} valid under ${where(schema)}`;
      }, found);
    });
  },

  $ref(site) {
    const target = site.reference(stringOf(site));
    return (value, visit) => visit.also(target(), value);
  },
  allOf(site) {
    const schemas = inPlace(site, schemaListOf(site));
    return (value, visit) => visit.all(schemas, (schema) => visit.also(schema, value));
  },
  anyOf(site) {
    const schemas = inPlace(site, schemaListOf(site));
    return (value, visit) => {
      // Every valid choice marks what it looked at, so none may be skipped when that is asked for.
      const valid = visit.evaluated
        ? schemas.filter((schema) => visit.attempt(schema, value)).length > 0
        : schemas.some((schema) => visit.attempt(schema, value));
      return valid || noChoiceFits(schemas, value, visit);
    };
  },
  oneOf(site) {
    const schemas = inPlace(site, schemaListOf(site));
    return (value, visit) => {
      const [first, second] = schemas.filter((schema) => visit.attempt(schema, value));
      if (!first) return noChoiceFits(schemas, value, visit);
      return !second || visit.fail(
        "a value that fits exactly one choice",
        () => `one that fits both ${where(first)} and ${where(second)}`,
      );
    };
  },
  not(site) {
    const [schema] = inPlace(site, [schemaOf(site)]);
    return (value, visit) =>
      !visit.probe(schema!, value) ||
      visit.fail(() => `a value that ${where(schema!)} does not describe`, value);
  },
  then: (site) => void schemaOf(site),
  else: (site) => void schemaOf(site),
  if(site) {
    const [test, then, otherwise] = ["if", "then", "else"].map((name) => {
      const value = site.siblings.get(name);
      return value === undefined ? undefined : inPlace(site, [site.subschema(value, name)])[0];
    });
    return (value, visit) => {
      const branch = visit.attempt(test!, value) ? then : otherwise;
      return !branch || visit.also(branch, value);
    };
  },
  dependentSchemas(site) {
    const schemas = schemaMapOf(site);
    inPlace(site, [...schemas.values()]);
    return only(
      isObject,
      (object, visit) =>
        visit.all(schemas, ([name, schema]) => !object.has(name) || visit.also(schema, object)),
    );
  },

  unevaluatedProperties: (site) => only(isObject, unevaluated(site, otherMembers(site))),
  unevaluatedItems(site) {
    const schema = schemaOf(site);
    return only(
      isArray,
      unevaluated<number>(site, (index, item, visit) => visit.child(schema, item, index)),
    );
  },
};

/** Holds to `test` the members or items that no other keyword has looked at. */
function unevaluated<Key extends string | number>(
  site: Site,
  test: (key: Key, value: Json, visit: Visit) => boolean,
): (container: { entries(): Iterable<[Key, Json]> }, visit: Visit) => boolean {
  site.owner.tracks = true;
  return (container, visit) =>
    visit.all(
      container.entries(),
      ([key, value]) => visit.evaluated!.has(key) || test(key, value, visit),
    );
}

function inPlace(site: Site, schemas: Schema[]): Schema[] {
  for (const schema of schemas) site.owner.inPlace.push(schema);
  return schemas;
}

function siblingNames(site: Site, keyword: string): string[] {
  const sibling = site.siblings.get(keyword);
  return isObject(sibling) ? [...sibling.keys()] : [];
}

/** The test of a member that no other keyword speaks for. */
function otherMembers(site: Site): (name: string, member: Json, visit: Visit) => boolean {
  const schema = schemaOf(site);
  if (site.value !== false) return (name, member, visit) => visit.child(schema, member, name);
  const declared = siblingNames(site, "properties");
  return (name, member, visit) =>
    visit.fail(
      () => {
        visit.budget.spend(declared.length * Math.min(name.length, 64) ** 2);
        const near = closest(name, declared);
        if (near !== undefined) return `no such member (did you mean ${quoted(near)}?)`;
        return `no such member${declared.length > 0 ? ` (it lists ${listed(declared)})` : ""}`;
      },
      member,
      name,
    );
}

/** Tells how the choices fail, from the one that got deepest, which is most likely the one meant. */
function noChoiceFits(schemas: readonly Schema[], value: Json, visit: Visit): false {
  if (visit.full) return false;
  const depth = visit.path.length;
  const misses = schemas.flatMap((schema): Violation[] => {
    const report = firstOnly();
    visit.attempt(schema, value, report);
    return report.violations;
  }).sort((a, b) => b.path.length - a.path.length);
  const told = misses.slice(0, CHOICES_SHOWN).map(({ path, expected, found }) =>
    path.length === depth
      ? expected
      : `${expected} at ${clip(pointer(path.slice(depth)))} (not ${found})`
  );
  if (misses.length > told.length) told.push(counted(misses.length - told.length, "other choice"));
  return visit.fail(clip(told.join(", or "), 400), value);
}

function firstOnly(): Report {
  return { violations: [], mostViolations: 1 };
}

function where(schema: Schema): string {
  return `the schema's ${clip(`#${pointer(schema.path)}`)}`;
}
