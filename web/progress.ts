const progressed = new WeakSet<Request>();

/** Says that a request is long by design and is going on, so that it is not cut as a slow one. */
export function noteProgress(request: Request): void {
  progressed.add(request);
}

/** Whether progress was noted since this was last asked. */
export function takeProgress(request: Request): boolean {
  return progressed.delete(request);
}
