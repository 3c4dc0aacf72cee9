import {
  type Document,
  isAlias,
  isCollection,
  isMap,
  isNode,
  isScalar,
  isSeq,
  type Node,
  type Pair,
  parseDocument,
  visit,
  type YAMLMap,
} from "yaml";
import { isMapping, type Mapping, missionIn, type Path, valueAt } from "./draft.ts";

/** Changes values of a mission file, and keeps the rest of it: comments, order and unknown fields. */
export class MissionEditor {
  readonly #document: Document;
  #text: string | undefined;
  #mission: Mapping | undefined;

  /** `yaml` must be one that `missionIn` can read. */
  constructor(yaml: string) {
    this.#document = parseDocument(yaml, { merge: true, stringKeys: true, uniqueKeys: false });
    this.#text = yaml;
  }

  get yaml(): string {
    return this.#text ??= this.#document.toString({ lineWidth: 0 });
  }

  /** Its data, with the changes so far. */
  get mission(): Mapping {
    return this.#mission ??= missionIn(this.yaml) ?? {};
  }

  /** Puts `value` at `path`, with whatever must hold it. `undefined` removes what is there. */
  set(path: Path, value: unknown): void {
    if (value === undefined && valueAt(this.mission, path) === undefined) return;
    this.#unshare(path);
    const document = this.#document;
    if (value === undefined) return void document.deleteIn(path);
    // What is no collection cannot hold the rest of the path, and gives way to one.
    let depth = 1;
    while (depth < path.length && isCollection(document.getIn(path.slice(0, depth)))) depth++;
    const nested = path.slice(depth).reduceRight(
      (inner, key) => typeof key === "number" ? [inner] : new Map([[key, inner]]),
      value,
    );
    const [parent, at] = [document.getIn(path.slice(0, depth - 1)), path.slice(0, depth)];
    // A collection that was written as `[]` would keep all that is added to it on one line.
    if (isCollection(parent) && parent.items.length === 0) parent.flow = false;
    const node = this.#node(nested, document.getIn(at, true));
    if (isCollection(parent) && isMap(node) && node.flow === false) parent.flow = false;
    document.setIn(at, node);
  }

  /** Gives the entry at `path` another key, in its place. */
  rename(path: Path, key: string): void {
    this.#unshare(path);
    const pair = pairOf(this.#document.getIn(path.slice(0, -1)) as YAMLMap, path.at(-1))!;
    pair.key = this.#node(key, pair.key);
  }

  /** A node for `value` that keeps the comments and the style of `old`, and of its parts. */
  #node(value: unknown, old?: unknown): Node {
    const entries = value instanceof Map ? [...value] : isMapping(value) && Object.entries(value);
    if (entries && isMap(old)) {
      old.items = entries.map(([key, field]) => {
        const pair = pairOf(old, key) ?? this.#document.createPair(key, null);
        pair.value = this.#node(field, pair.value);
        return pair;
      });
      if (JSON.stringify(old).length > 2 * SHORT_CHARS) old.flow = false;
      return old;
    }
    if (Array.isArray(value) && isSeq(old)) {
      const texts = value.map((item) => JSON.stringify(item));
      const unused = [...old.items];
      const take = (index: number): unknown =>
        index === -1 ? undefined : unused.splice(index, 1)[0];
      // An item that stays keeps its own node, and one that changed takes a node that is left.
      const same = texts.map((text) => take(unused.findIndex((n) => JSON.stringify(n) === text)));
      old.items = value.map((item, index) => same[index] ?? this.#node(item, unused.shift()));
      return old;
    }
    const node = this.#document.createNode(value, { aliasDuplicateObjects: false });
    visit(node, {
      Collection(_, collection) {
        const isFlat = Object.values(collection.toJSON()).every((item) => typeof item !== "object");
        collection.flow = isFlat && JSON.stringify(collection).length <= SHORT_CHARS;
      },
    });
    if (!isNode(old)) return node;
    const { comment, commentBefore, spaceBefore } = old;
    return Object.assign(node, { comment, commentBefore, spaceBefore });
  }

  /** Writes out aliases and merges if `path` meets one, so that a change is to that place alone. */
  #unshare(path: Path): void {
    this.#text = this.#mission = undefined;
    const document = this.#document;
    const isShared = (node: unknown): boolean =>
      isAlias(node) || (isNode(node) && Boolean(node.anchor)) ||
      (isMap(node) && node.items.some(isMerge));
    const above = path.map((_, depth) => document.getIn(path.slice(0, depth), true));
    let meets = above.some(isShared);
    const target = document.getIn(path, true);
    if (isNode(target)) visit(target, { Node: (_, node) => void (meets ||= isShared(node)) });
    if (!meets) return;
    visit(document, {
      Alias: (_, alias) => this.#node(alias.toJS(document, { maxAliasCount: -1 }), alias),
    });
    visit(document, {
      Node(_, node) {
        if (!isAlias(node)) node.anchor = undefined;
        if (!isMap(node) || !node.items.some(isMerge)) return;
        const merged = Object.entries(node.toJS(document));
        node.items = node.items.filter((pair) => !isMerge(pair));
        for (const [key, value] of merged) {
          if (!node.has(key)) node.add(document.createPair(key, value));
        }
      },
    });
  }
}

/** A flat collection of up to this length is written on one line. */
const SHORT_CHARS = 70;

function pairOf(map: YAMLMap, key: unknown): Pair | undefined {
  return map.items.find((pair) => isScalar(pair.key) && pair.key.value === key);
}

function isMerge({ key }: Pair): boolean {
  return isScalar(key) && key.type === "PLAIN" && key.source === "<<";
}
