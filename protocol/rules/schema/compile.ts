// No validator library is used. Ajv needs `eval`; those that do not hand patterns to the engine's
// backtracking matcher, round numbers to doubles, and cannot be stopped after a count of steps.
import { closest } from "../../text/suggest.ts";
import { RULE_LIMITS } from "../limits.ts";
import { compilePattern, type Pattern } from "../pattern.ts";
import { quoted } from "../reasons.ts";
import type { RuleFault } from "../rule.ts";
import { toRe2 } from "./ecma_pattern.ts";
import type { Site } from "./keyword.ts";
import { SCHEMA_LIMITS } from "./limits.ts";
import type { Schema } from "./run.ts";
import { resolveUri } from "./uri.ts";
import { isObject, isString, type Json, type JsonObject, type Path, shown } from "./value.ts";
import { KEYWORDS, unknownKeyword } from "./vocabulary.ts";

/** A fault's path leads from the top of the schema. */
export type CompiledSchema =
  | { readonly ok: true; readonly schema: Schema }
  | { readonly ok: false; readonly faults: readonly RuleFault[] };

/** A schema, and the way to the subschemas that are written inside it. */
interface Node extends Schema {
  readonly children: Map<string, Node | Map<string, Node>>;
}

interface Reference {
  readonly owner: Node;
  readonly uri: string;
  readonly base: string;
  target?: Schema;
}

class Fault extends Error {
  constructor(readonly path: Path, message: string) {
    super(message);
  }
}

const MOST_FAULTS = 20;
const MOST_NAMES_SEARCHED = 1000;
const ROOT_URI = "schema:/";

/** Compiles a JSON Schema 2020-12, or says what in it cannot be honoured. Nothing is fetched. */
export function compileSchema(json: Json): CompiledSchema {
  const compiler = new Compiler();
  const schema = compiler.compile(json);
  const { faults } = compiler;
  return schema && faults.length === 0 ? { ok: true, schema } : { ok: false, faults };
}

class Compiler {
  readonly faults: RuleFault[] = [];
  readonly #nodes: Node[] = [];
  /** By `$id`, and by `$id#anchor`. */
  readonly #named = new Map<string, Node>();
  readonly #references: Reference[] = [];
  readonly #patterns = new Map<string, Pattern>();
  readonly #fanOuts = new Map<Schema, number>();

  compile(json: Json): Schema | undefined {
    const root = this.#attempt(() => this.#read(json, [], ROOT_URI));
    // A keyword at fault hides its subschemas, and references to them would be blamed as well.
    if (!root || this.faults.length > 0) return undefined;
    for (const reference of this.#references) this.#attempt(() => this.#link(reference));
    this.#attempt(() => this.#nodes.forEach((node) => this.#fanOut(node, new Set())));
    return root;
  }

  get #gaveUp(): boolean {
    return this.faults.length >= MOST_FAULTS || this.#nodes.length > SCHEMA_LIMITS.subschemas;
  }

  #attempt<Result>(step: () => Result): Result | undefined {
    if (this.#gaveUp) return undefined;
    try {
      return step();
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
      const { path, message } = error;
      this.faults.push({ path, message });
      return undefined;
    }
  }

  #read(json: Json, path: Path, outerBase: string): Node {
    const node: Node = { path, checks: [], inPlace: [], tracks: false, children: new Map() };
    if (this.#nodes.push(node) === SCHEMA_LIMITS.subschemas + 1) {
      throw new Fault([], `it has over ${SCHEMA_LIMITS.subschemas} subschemas; share them by $ref`);
    }
    if (json === false) node.checks.push((value, visit) => visit.fail("no value here", value));
    if (typeof json === "boolean") return node;
    if (!isObject(json)) {
      throw new Fault(path, `a schema is an object such as {"type": "string"}, not ${shown(json)}`);
    }
    const base = this.#register(node, json, outerBase);
    for (const name of json.keys()) {
      if (KEYWORDS.has(name) || name.startsWith("x-")) continue;
      this.#attempt(() => {
        throw new Fault([...path, name], unknownKeyword(name));
      });
    }
    for (const [name, keyword] of KEYWORDS) {
      if (!json.has(name)) continue;
      const check = this.#attempt(() => keyword(this.#site(node, json, name, base)));
      if (check) node.checks.push(check);
    }
    return node;
  }

  #site(owner: Node, siblings: JsonObject, name: string, base: string): Site {
    const refuse = (problem: string): never => {
      throw new Fault([...owner.path, name], problem);
    };
    return {
      name,
      value: siblings.get(name)!,
      siblings,
      owner,
      refuse,
      subschema: (value, ...path) => {
        const [keyword, key] = path.map(String) as [string, string?];
        const known = owner.children.get(keyword);
        if (known && !(known instanceof Map)) return known;
        const node = this.#read(value, [...owner.path, ...path], base);
        owner.children.set(keyword, key === undefined ? node : (known ?? new Map()).set(key, node));
        return node;
      },
      pattern: (source) => this.#patterns.get(source) ?? this.#pattern(source, refuse),
      reference: (uri) => {
        const reference: Reference = { owner, uri, base };
        this.#references.push(reference);
        return () => reference.target!;
      },
    };
  }

  #pattern(source: string, refuse: Site["refuse"]): Pattern {
    if (this.#patterns.size >= SCHEMA_LIMITS.patterns) {
      refuse(`the schema has over ${SCHEMA_LIMITS.patterns} different patterns; use fewer`);
    }
    // One that is too long is refused as it stands: respelling it could itself take long.
    const compiled = compilePattern(
      source.length > RULE_LIMITS.patternChars ? source : toRe2(source),
    );
    if (!compiled.ok) return refuse(`${quoted(source)}: ${compiled.fault}`);
    this.#patterns.set(source, compiled.pattern);
    return compiled.pattern;
  }

  /** Records the names by which `$ref` can find `node`, and gives the base URI inside it. */
  #register(node: Node, json: JsonObject, outerBase: string): string {
    const claim = (name: string, keyword: string): void => {
      if (this.#named.has(name) || name.length > SCHEMA_LIMITS.uriChars) {
        throw new Fault(
          [...node.path, keyword],
          `this ${keyword} is taken or too long; choose another`,
        );
      }
      this.#named.set(name, node);
    };
    const [id, anchor] = [json.get("$id"), json.get("$anchor")];
    const base = isString(id) ? resolveUri(id.split("#")[0]!, outerBase) : outerBase;
    if (base !== outerBase || node.path.length === 0) claim(base, "$id");
    if (isString(anchor)) claim(`${base}#${anchor}`, "$anchor");
    return base;
  }

  #link(reference: Reference): void {
    const { owner, uri, base } = reference;
    const refuse = (problem: string): never => {
      throw new Fault([...owner.path, "$ref"], `$ref ${quoted(uri)} ${problem}`);
    };
    const hash = uri.includes("#") ? uri.indexOf("#") : uri.length;
    const resource = resolveUri(uri.slice(0, hash), base);
    let target: Node | Map<string, Node> | undefined = this.#named.get(resource) ??
      refuse("is outside this schema, and nothing is ever fetched; copy its target into $defs");
    const fragment = decodeFragment(uri.slice(hash + 1));
    let cure = 'write it as "#/$defs/NAME"';
    if (fragment !== "" && !fragment.startsWith("/")) {
      target = this.#named.get(`${resource}#${fragment}`);
    } else {
      for (const token of fragment.split("/").slice(1)) {
        const key = token.replaceAll("~1", "/").replaceAll("~0", "~");
        const children: Node["children"] | undefined = target instanceof Map
          ? target
          : target?.children;
        target = children?.get(key);
        const near = children && !target && children.size <= MOST_NAMES_SEARCHED
          ? closest(key, children.keys())
          : undefined;
        if (near !== undefined) cure = `did you mean ${quoted(near)}?`;
      }
    }
    if (!target || target instanceof Map) return refuse(`leads to no schema; ${cure}`);
    reference.target = target;
    owner.inPlace.push(target);
  }

  /** How many subschemas one value meets under `schema`. Refuses a loop, and an explosion. */
  #fanOut(schema: Schema, above: Set<Schema>): number {
    let count = this.#fanOuts.get(schema);
    if (count !== undefined) return count;
    if (above.has(schema)) {
      throw new Fault(
        schema.path,
        "$ref leads back here without entering a member or an item, so a check would never end; " +
          "put the $ref under properties or items",
      );
    }
    above.add(schema);
    count = 1;
    if (above.size > SCHEMA_LIMITS.nesting) count = Infinity;
    else for (const inner of schema.inPlace) count += this.#fanOut(inner, above);
    if (count > SCHEMA_LIMITS.fanOut) {
      throw new Fault(
        schema.path,
        `$ref, allOf and their kin go over ${SCHEMA_LIMITS.nesting} deep here, or hold one value ` +
          `to over ${SCHEMA_LIMITS.fanOut} subschemas; flatten them`,
      );
    }
    above.delete(schema);
    this.#fanOuts.set(schema, count);
    return count;
  }
}

/** A stray `%` is taken as written. */
function decodeFragment(fragment: string): string {
  try {
    return decodeURIComponent(fragment);
  } catch {
    return fragment;
  }
}
