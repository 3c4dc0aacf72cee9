import { A2A_ERROR_CODE, A2A_ERROR_DOMAIN, ERROR_INFO_TYPE } from "@a2a-js/sdk/errors";
import { type ErrorCode, ERRORS, GuildError } from "../../protocol/errors.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { metadataOf } from "../../protocol/manifest/a2a.ts";
import { quote } from "../../protocol/parse.ts";

/** Room for the JSON-RPC call around what a message carries. */
export const ENVELOPE_BYTES = 4096;

/** Each of A2A's errors that the hall gives, and when. The HTTP status is 200 unless it is named. */
export const A2A_REASONS = {
  PARSE_ERROR: "The body is not JSON, or nests too deep (400)",
  INVALID_REQUEST: "The body is not one request with an id (400), or is too large (413). " +
    "For a foreign Origin or Host (403), the error's data is the bare refusal",
  METHOD_NOT_FOUND: "There is no such method",
  INVALID_PARAMS: "The parameters are bad, or the hall refused the operation. " +
    "Or the bearer token is bad, or missing at a private hall (401)",
  INTERNAL_ERROR: "A quota is spent, or the hall is busy or failed. Sending it again later is safe",
  TASK_NOT_FOUND: "There is no such task, or it has expired",
  TASK_NOT_CANCELABLE: "The task has ended, or the cancellation is not its requester's",
  PUSH_NOTIFICATION_NOT_SUPPORTED: "Push notifications were asked for",
  UNSUPPORTED_OPERATION:
    "A message or a subscription to a task that has ended, or the extended card",
  CONTENT_TYPE_NOT_SUPPORTED: "A part is of a kind that the agent does not take. " +
    "Or the body is not marked as JSON (415)",
  VERSION_NOT_SUPPORTED: "A2A-Version is neither 1.0 nor 0.3. A patch number is ignored",
} as const satisfies Partial<Record<keyof typeof A2A_ERROR_CODE, string>>;

type Reason = keyof typeof A2A_REASONS;

/** A refusal for which A2A or JSON-RPC has a code of its own. */
export class A2aError extends Error {
  constructor(readonly reason: Reason, readonly refusal: GuildError, readonly status = 200) {
    super(refusal.message);
  }
}

export function a2aError(reason: Reason, code: ErrorCode, message: string, next: string): A2aError {
  return new A2aError(reason, new GuildError(code, message, { next }));
}

export function noSuchTask(id: string): A2aError {
  const message = `There is no task ${quote(id)}, or it has expired.`;
  return a2aError("TASK_NOT_FOUND", "not_found", message, "Check the id.");
}

export function ended(reason: Reason): A2aError {
  return a2aError(reason, "wrong_state", "The task has ended.", "Read it with GetTask.");
}

export function badParams(where: string, message: string, next: string): GuildError {
  return new GuildError("invalid_input", message, { where, next });
}

/** Holds a request that carries no file to the limit of any other, once it is known to carry none. */
export function expectSmall(bodyBytes: number): void {
  const most = LIMITS.requestBytes + ENVELOPE_BYTES;
  if (bodyBytes <= most) return;
  const refusal = new GuildError("too_large", `The request's body is over ${most} bytes.`, {
    where: "body",
    next: "Send less at a time. Files go in with the operation file.upload.",
  });
  throw new A2aError("INVALID_REQUEST", refusal, 413);
}

/** The JSON-RPC error for whatever was thrown. Only a refusal's words get out. */
export function rpcErrorOf(thrown: unknown, report: (error: unknown) => void): object {
  const { reason, refusal } = faultOf(thrown, report);
  const problems = refusal.problems?.map(({ where, message }) => `${where}: ${message}.`) ?? [];
  return {
    code: A2A_ERROR_CODE[reason],
    // Many clients show the message and nothing else.
    message: [refusal.message, ...problems, refusal.next].join(" "),
    data: [{
      "@type": ERROR_INFO_TYPE,
      reason,
      domain: A2A_ERROR_DOMAIN,
      metadata: metadataOf(refusal),
    }],
  };
}

function faultOf(thrown: unknown, report: (error: unknown) => void): A2aError {
  if (thrown instanceof A2aError) return thrown;
  if (thrown instanceof GuildError) {
    // The official clients drop the details of any code that they do not know.
    const isPassing = ERRORS[thrown.code][0] >= 429;
    return new A2aError(isPassing ? "INTERNAL_ERROR" : "INVALID_PARAMS", thrown);
  }
  report(thrown);
  return a2aError(
    "INTERNAL_ERROR",
    "internal",
    "The hall failed to do this.",
    "Send it again later.",
  );
}
