/** Runs `task` again and again, with a pause after each run. The result stops it, and waits. */
export function repeat(
  pauseMs: number,
  task: () => Promise<unknown>,
  report: (error: unknown) => void,
): () => Promise<void> {
  let stopped = false;
  let running: Promise<unknown> | undefined;
  const run = (): void => {
    running = task().catch(report).finally(() => {
      if (!stopped) timeout = setTimeout(run, pauseMs);
    });
  };
  let timeout = setTimeout(run, 0);
  return async () => {
    stopped = true;
    clearTimeout(timeout);
    await running;
  };
}
