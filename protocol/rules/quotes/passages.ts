/**
 * Finds many passages in many texts at once, in time linear in their total length (Aho and
 * Corasick). One `includes` a passage would cost records times source.
 *
 * The trie is built level by level from the sorted passages. So nodes are numbered breadth first,
 * and a node's children are neighbours in order, found by bisection with no table to flood.
 */
export class PassageFinder {
  /** The character on the edge into each node. Node 0 is the root. */
  readonly #unit: Uint16Array;
  readonly #firstChild: Int32Array;
  readonly #afterChildren: Int32Array;
  /** The node of the longest proper suffix of each node's text. */
  readonly #fallback: Int32Array;
  /** Whether each node's text has been met. */
  readonly #met: Uint8Array;

  constructor(passages: Iterable<string>) {
    let growing = [...passages].sort().map((text) => ({ text, node: 0 }));
    const most = growing.reduce((sum, { text }) => sum + text.length, 1);
    this.#unit = new Uint16Array(most);
    this.#firstChild = new Int32Array(most);
    this.#afterChildren = new Int32Array(most);
    this.#fallback = new Int32Array(most);
    this.#met = new Uint8Array(most);
    let newest = 0;
    for (let depth = 0; growing.length > 0; depth++) {
      growing = growing.filter(({ text }) => text.length > depth);
      for (const passage of growing) {
        const parent = passage.node;
        const unit = passage.text.charCodeAt(depth);
        const childless = this.#firstChild[parent] === 0;
        if (childless || this.#unit[newest] !== unit) {
          this.#unit[++newest] = unit;
          this.#fallback[newest] = parent === 0 ? 0 : this.#step(this.#fallback[parent]!, unit);
          if (childless) this.#firstChild[parent] = newest;
          this.#afterChildren[parent] = newest + 1;
        }
        passage.node = newest;
      }
    }
  }

  /** Looks for the passages in `text`. A passage never spans two texts. */
  search(text: string): void {
    const met = this.#met;
    let node = 0;
    for (let at = 0; at < text.length; at++) {
      node = this.#step(node, text.charCodeAt(at));
      // A node is marked only once, so these walks add up to the size of the trie.
      for (let suffix = node; met[suffix] === 0; suffix = this.#fallback[suffix]!) met[suffix] = 1;
    }
  }

  /** How long a start of `passage`, one of those given, has been met: its length if all of it. */
  matchedLength(passage: string): number {
    let length = 0;
    for (let node = 0; length < passage.length; length++) {
      node = this.#child(node, passage.charCodeAt(length));
      if (node === 0 || this.#met[node] === 0) break;
    }
    return length;
  }

  #step(from: number, unit: number): number {
    for (let node = from;; node = this.#fallback[node]!) {
      const child = this.#child(node, unit);
      if (child !== 0 || node === 0) return child;
    }
  }

  #child(node: number, unit: number): number {
    let low = this.#firstChild[node]!;
    let high = this.#afterChildren[node]!;
    while (low < high) {
      const middle = (low + high) >> 1;
      const found = this.#unit[middle]!;
      if (found === unit) return middle;
      if (found < unit) low = middle + 1;
      else high = middle;
    }
    return 0;
  }
}
