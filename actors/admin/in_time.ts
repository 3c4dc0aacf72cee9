/** What `work` gives, or `undefined` if it fails or takes longer than `limitMs`. It is not stopped. */
export function inTime<T>(work: Promise<T>, limitMs: number): Promise<T | undefined> {
  return new Promise((resolve) => {
    const limit = setTimeout(() => resolve(undefined), limitMs);
    work.then(resolve, () => resolve(undefined)).finally(() => clearTimeout(limit));
  });
}
