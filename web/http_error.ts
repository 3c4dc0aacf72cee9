/** What the router throws when it has no answer, such as a 404, as Fresh's does. */
export class HttpError extends Error {
  override readonly name = "HttpError";

  constructor(readonly status: number) {
    super(`HTTP status ${status}`);
  }
}
