import type { JSX } from "preact";
import { Empty } from "../components/empty.tsx";
import { Gate } from "../components/gate.tsx";
import { type ErrorBody, ERRORS, GuildError } from "../protocol/errors.ts";
import type { Context } from "../web/define.ts";
import { Head } from "../web/head.ts";
import { HttpError } from "../web/http_error.ts";
import { define, type State } from "./(_shared)/define.ts";
import { retryAfter } from "./(_shared)/http.ts";

const HEADINGS: Readonly<Record<number, string>> = {
  400: "That address is not quite right",
  401: "Sign in first",
  403: "Not allowed",
  404: "Not found",
  429: "Not so fast",
  503: "The hall is busy",
};

const FAILURE: ErrorBody = {
  code: "internal",
  message: "The hall failed to show this page.",
  next: "Try again later. If it keeps failing, tell the hall's operator.",
};

const NOTHING_HERE: ErrorBody = {
  code: "not_found",
  message: "There is nothing at this address.",
  next: "Check the address, or start from the board.",
};

export const handler = define.handlers((ctx) => errorResponse(ctx, ctx.error));

/** The page for what a route, or the router, has thrown. */
export function errorResponse(ctx: Context<State>, error: unknown): Promise<Response> {
  const refusal = refusalOf(error);
  // What broke is for the operator's log, and not for the visitor.
  if (!refusal) ctx.state.instance.report(error, `The route ${ctx.route}`);
  const body = refusal ?? FAILURE;
  const status = refusal && error instanceof HttpError ? error.status : ERRORS[body.code][0];
  return ctx.render(<Refused {...body} status={status} />, { status, headers: retryAfter(body) });
}

function refusalOf(error: unknown): ErrorBody | undefined {
  if (error instanceof GuildError) return error.toJSON();
  if (!(error instanceof HttpError) || error.status >= 500) return undefined;
  return error.status === 404 ? NOTHING_HERE : {
    ...NOTHING_HERE,
    code: "invalid_input",
    message: "This address does not take that request.",
  };
}

function Refused(
  { code, message, problems, next, status }: ErrorBody & { status: number },
): JSX.Element {
  if (code === "not_member") return <Private message={message} />;
  const heading = HEADINGS[status] ?? "Something went wrong";
  return (
    <div class="narrow">
      <Empty>
        <Head>
          <title>{heading} · Guildhall</title>
        </Head>
        <p class="quiet">{status} · {code}</p>
        <h1>{heading}</h1>
        <p>{message}</p>
        {problems && (
          <ul>
            {problems.map(({ where, message }, index) => (
              <li key={index}>{where && `${where}: `}{message}</li>
            ))}
          </ul>
        )}
        <p>{next}</p>
        <a class="button primary" href="/board">Go to the board</a>
      </Empty>
    </div>
  );
}

function Private({ message }: { message: string }): JSX.Element {
  return (
    <Gate title="Members only">
      <Head>
        <title>Members only · Guildhall</title>
      </Head>
      <p>{message}</p>
      <a class="button primary" href="/account">Sign in</a>
    </Gate>
  );
}
