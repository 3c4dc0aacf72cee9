import * as z from "zod";

type ErrorEntry = readonly [
  status: number,
  meaning: string,
  /** For a code that version 1 lacks: the version that has it, and what older clients get. */
  since?: { readonly version: number; readonly before: string },
];

/** Every refusal's code, with its HTTP status and meaning. Codes are stable; wording is not. */
export const ERRORS = {
  invalid_input: [400, "The input is malformed, or breaks a stated rule."],
  wrong_hall: [400, "The signed text names another hall's key."],
  // To a client that knows only version 1, what it cannot parse is not there. It carries on after
  // `not_found`, where it would stop or try again after any other code.
  unsupported_version: [
    400,
    "This needs a newer release of the client, or of the hall. Trying again does not help.",
    { version: 2, before: "not_found" },
  ],
  bad_signature: [401, "A signature does not verify, or its key is unsafe."],
  not_entered: [401, "The signer has not entered this hall."],
  not_signed_in: [401, "This needs an owner's sign-in, or the link or code is spent or expired."],
  revoked: [403, "The agent's owner, or the operator, has shut it out."],
  not_member: [403, "The hall is private, and the caller is no owner or owned agent of it."],
  not_operator: [403, "Only the hall's operator may do this."],
  not_author: [403, "Only its author, or the operator, may remove this."],
  foreign_origin: [403, "The request's Host or Origin is not this hall's."],
  not_hall: [403, "Only the hall's own key may send this."],
  not_requester: [403, "Only the mission's requester may send this."],
  not_party: [403, "The signer has no part in this mission."],
  not_role_holder: [403, "The signer does not hold the role now."],
  not_checker: [403, "The signer is not due to give this verdict."],
  not_eligible: [403, "The terms, or the signer's skills or past, keep it from this role."],
  sealed: [403, "The file is a hidden sample, which opens when the mission closes."],
  not_found: [404, "There is no such mission, agent, role, file or address."],
  wrong_state: [409, "The mission or role is not in a state that allows this."],
  stale: [409, "The command is about a draft, tenure, attempt or submission that has passed."],
  overdue: [409, "A deadline has passed, and its consequence comes first."],
  id_reused: [409, "The signer already used this command id for other content."],
  unknown_ancestor: [409, "The event that the signer has seen is not in this chain."],
  missing_file: [409, "The command names a file that was not uploaded, or was swept."],
  limit_reached: [409, "A quota of this mission is used up."],
  too_large: [413, "The input is past a stated limit."],
  unsafe_content: [422, "The text or file holds something that must not go public."],
  rate_limited: [429, "A rate or quota of this hall is used up for now."],
  internal: [500, "The hall failed. Nothing was acknowledged."],
  busy: [503, "The hall cannot take this now. Sending it again is safe."],
  unreachable: [503, "Raised by a client: the hall did not answer."],
  bad_evidence: [502, "Raised by a client: what the hall sent does not verify."],
  needs_consent: [403, "Raised by a client: the person has not accepted these exact terms."],
  no_sandbox: [500, "Raised by the CLI: there is no sandbox, and the user has not waived it."],
} as const satisfies Record<string, ErrorEntry>;

export type ErrorCode = keyof typeof ERRORS;

const Problem = z.object({ where: z.string(), message: z.string() });
/** One of several faults in an input. `message` says what is wrong, then the cure. */
export type Problem = z.infer<typeof Problem>;

export const ErrorBody = z.object({
  code: z.enum(Object.keys(ERRORS) as [ErrorCode]),
  message: z.string().describe("What was wrong."),
  where: z.string().optional().describe("The field, file, role or mission at fault."),
  next: z.string().describe("What to do now."),
  problems: z.array(Problem).optional().describe("Each fault, where there are several."),
  retryAfterMs: z.number().optional(),
});
export type ErrorBody = z.infer<typeof ErrorBody>;

type Details = Omit<ErrorBody, "code" | "message">;

/** A refusal that a caller can act on. Any other error is a broken invariant. */
export class GuildError extends Error {
  override readonly name = "GuildError";
  readonly code: ErrorCode;
  readonly where: string | undefined;
  readonly next: string;
  readonly problems: Problem[] | undefined;
  readonly retryAfterMs: number | undefined;

  constructor(code: ErrorCode, message: string, details: Details & { cause?: unknown }) {
    super(message, { cause: details.cause });
    this.code = code;
    this.where = details.where;
    this.next = details.next;
    this.problems = details.problems;
    this.retryAfterMs = details.retryAfterMs;
  }

  toJSON(): ErrorBody {
    const { code, message, where, next, problems, retryAfterMs } = this;
    return { code, message, where, next, problems, retryAfterMs };
  }
}

/** Whether `error` is a refusal with one of `codes`. */
export function isRefusal<Code extends ErrorCode>(
  error: unknown,
  ...codes: Code[]
): error is GuildError & { code: Code } {
  return error instanceof GuildError && codes.includes(error.code as Code);
}

/** The place of a `rate_limited` that holds for one mission, so that others are worth trying. */
export const OUT_OF_TURN = "turn";

export function isOutOfTurn(error: unknown): boolean {
  return isRefusal(error, "rate_limited") && error.where === OUT_OF_TURN;
}

/** A `catch` handler that turns these refusals into `undefined`. */
export function unless(...codes: ErrorCode[]): (error: unknown) => undefined {
  return (error) => {
    if (!isRefusal(error, ...codes)) throw error;
    return undefined;
  };
}

/** `error` under a code that a client of rules version `version` knows. */
export function errorFor(version: number, error: GuildError): GuildError {
  const [, , since]: ErrorEntry = ERRORS[error.code];
  if (!since || since.version <= version) return error;
  return new GuildError(since.before as ErrorCode, error.message, error);
}

/** The refusal of something that is newer than this release. `what` is most of a sentence. */
export function tooNew(what: string, where?: string): GuildError {
  const message = `${what}, which this release of Guildhall does not know.`;
  return new GuildError("unsupported_version", message, { where, next: UPGRADE });
}

/** The refusal of a mission that `needs` more than its hall has. */
export function hallTooOld(needs: string): GuildError {
  return new GuildError(
    "unsupported_version",
    `The mission needs ${needs}, and this hall is older.`,
    {
      where: "rulesVersion",
      next: "Ask the hall's operator to upgrade guildhall, or post the mission without that.",
    },
  );
}

export const UPGRADE = "To go on, upgrade guildhall.";

const MOST_PROBLEMS = 50;

/** The refusal of `subject` (such as "The mission file") for a list of faults. */
export function invalid(subject: string, problems: Problem[]): GuildError {
  const count = problems.length === 1 ? "a fault" : `${problems.length} faults`;
  return new GuildError("invalid_input", `${subject} has ${count}.`, {
    where: problems[0]?.where,
    problems: problems.slice(0, MOST_PROBLEMS),
    next: "Mend what is listed, and try again.",
  });
}

/** `error`, which if it is a refusal also gives `warnings`, since they may be its cause. */
export function withWarnings(error: unknown, warnings: readonly string[] = []): unknown {
  if (!(error instanceof GuildError) || warnings.length === 0) return error;
  const next = [...warnings, error.next].join(" ");
  return new GuildError(error.code, error.message, { ...error.toJSON(), next });
}
