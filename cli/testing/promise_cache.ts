/** Keeps the `most` results used last. Callers with one key share one, and a failure is not kept. */
export class PromiseCache<T> {
  readonly #answers = new Map<string, Promise<T>>();

  constructor(private readonly most: number) {}

  get(key: string, find: () => Promise<T>): Promise<T> {
    const answer = this.#answers.get(key) ?? find();
    this.#answers.delete(key);
    this.#answers.set(key, answer);
    if (this.#answers.size > this.most) this.#answers.delete(this.#answers.keys().next().value!);
    answer.catch(() => this.#answers.get(key) === answer && this.#answers.delete(key));
    return answer;
  }

  clear(): void {
    this.#answers.clear();
  }
}
