import type { JSX } from "preact";
import { Empty } from "../components/empty.tsx";
import { Gate } from "../components/gate.tsx";
import { type ErrorBody, ERRORS, GuildError } from "../protocol/errors.ts";
import { Head } from "../web/head.ts";
import { define } from "./(_shared)/define.ts";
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

export const handler = define.handlers(({ error, route, state }) => {
  // What broke is for the operator's log, and not for the visitor.
  if (!(error instanceof GuildError)) state.instance.report(error, `The route ${route}`);
  const data = error instanceof GuildError ? error.toJSON() : FAILURE;
  return { data, status: ERRORS[data.code][0], headers: retryAfter(data) };
});

export default define.page<typeof handler>(({ data: { code, message, problems, next } }) => {
  if (code === "not_member") return <Private message={message} />;
  const [status] = ERRORS[code];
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
});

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
