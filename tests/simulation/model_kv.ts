// As much of Deno KV as the hall uses, with no other thread, for runs of many seeds.
// simulate_test.ts holds it to the real one: a seed must leave the same trace on both.

const RANKS = ["string", "number", "bigint", "boolean"];

function compare(a, b) {
  for (let at = 0; at < a.length && at < b.length; at++) {
    if (a[at] === b[at]) continue;
    return RANKS.indexOf(typeof a[at]) - RANKS.indexOf(typeof b[at]) || (a[at] < b[at] ? -1 : 1);
  }
  return a.length - b.length;
}

export class ModelKv {
  /** In the order of their keys. */
  #entries = [];
  #version = 0;

  get(key) {
    return Promise.resolve(this.#find(key));
  }

  getMany(keys) {
    return Promise.resolve(keys.map((key) => this.#find(key)));
  }

  list({ prefix, start, end }, { limit = Infinity, reverse, cursor } = {}) {
    let from = this.#placeOf(start ?? [...prefix, ""]);
    let to = this.#placeOf(end ?? [...prefix, true, true]);
    if (cursor && reverse) to = this.#placeOf(cursor);
    else if (cursor) from = this.#placeOf([...cursor, ""]);
    const page = reverse
      ? this.#entries.slice(Math.max(from, to - limit), to).reverse()
      : this.#entries.slice(from, Math.min(to, from + limit));
    return Object.assign(page, { cursor: page.at(-1)?.key });
  }

  atomic() {
    const [checks, writes] = [[], []];
    return {
      check: (...more) => checks.push(...more),
      set: (key, value) => writes.push({ key, value: structuredClone(value) }),
      delete: (key) => writes.push({ key }),
      commit: () => Promise.resolve(this.#commit(checks, writes)),
    };
  }

  [Symbol.dispose]() {}

  #commit(checks, writes) {
    const holds = ({ key, versionstamp }) => this.#find(key).versionstamp === versionstamp;
    if (!checks.every(holds)) return { ok: false };
    const versionstamp = `${(++this.#version).toString(16).padStart(16, "0")}0000`;
    for (const write of writes) {
      const replaced = this.#find(write.key).versionstamp === null ? 0 : 1;
      const added = "value" in write ? [{ ...write, versionstamp }] : [];
      this.#entries.splice(this.#placeOf(write.key), replaced, ...added);
    }
    return { ok: true, versionstamp };
  }

  #find(key) {
    const entry = this.#entries[this.#placeOf(key)];
    return entry && compare(entry.key, key) === 0
      ? entry
      : { key, value: null, versionstamp: null };
  }

  /** The position of the first entry that is not before `key`. */
  #placeOf(key) {
    let [low, high] = [0, this.#entries.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (compare(this.#entries[middle].key, key) < 0) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
