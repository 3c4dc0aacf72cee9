/** Past this, an input is read again for each mission that has it, so that memory stays bounded. */
const MOST_BYTES = 256 * 2 ** 20;

/**
 * What the missions of one batch have in common, read and scanned once. Give the same one to each
 * `prepare`, with the same `Files`. It does not notice a file that changes.
 */
export class SharedInputs {
  readonly #kept = new Map<string, { readonly size: number }>();
  #bytes = 0;

  /** What `make` gave for an equal `key`, or else what it gives now. */
  async once<Made extends { readonly size: number }>(
    key: unknown,
    make: () => Promise<Made>,
  ): Promise<Made> {
    const text = JSON.stringify(key);
    const kept = this.#kept.get(text);
    if (kept) return kept as Made;
    const made = await make();
    if (this.#bytes + made.size <= MOST_BYTES) {
      this.#bytes += made.size;
      this.#kept.set(text, made);
    }
    return made;
  }
}
