/**
 * Runs `step` on each item, `width` at a time. After a failure no more are begun, and the first is
 * thrown once those under way have ended.
 */
export async function inParallel<T>(
  items: Iterable<T>,
  width: number,
  step: (item: T) => Promise<void>,
): Promise<void> {
  const waiting = [...items].reverse();
  const failures: unknown[] = [];
  await Promise.all(Array.from({ length: width }, async () => {
    while (waiting.length > 0 && failures.length === 0) {
      await step(waiting.pop()!).catch((error) => failures.push(error));
    }
  }));
  if (failures.length > 0) throw failures[0];
}
