import type { JSX } from "preact";
import type { Account } from "../../protocol/receipt/audit.ts";
import { counted } from "../measures.tsx";
import type { Progress } from "./run.ts";

/** It is always on the page, so that a screen reader hears it change. */
export function Report({ progress }: { progress: Progress | undefined }): JSX.Element {
  return <div class="report" role="status">{progress && <Finding progress={progress} />}</div>;
}

function Finding({ progress }: { progress: Progress }): JSX.Element {
  if (progress.state === "running") {
    return <p class="notice busy">Checking each signature, and running the rules again…</p>;
  }
  if (progress.state === "broken") {
    return (
      <div class="notice note">
        <strong>The audit could not run</strong>
        <p>{progress.why}</p>
      </div>
    );
  }
  if (progress.state === "receipt") {
    return (
      <div class="notice note" data-verdict="receipt">
        <strong>This is a receipt, and an audit needs the dossier</strong>
        <p>
          A receipt states the outcome, and the dossier holds the evidence. Look for{" "}
          <code>dossier.json</code> beside it, or download the dossier from the mission's page.
        </p>
        <p class="quiet">
          It is for mission <code>{progress.mission}</code>, and signed by{" "}
          <code>{progress.hall}</code>.
        </p>
      </div>
    );
  }
  const { audit } = progress;
  if (!("flaw" in audit)) return <Holds account={audit} />;
  const { code, where, message } = audit.flaw;
  if (audit.verdict === "unsupported") {
    return (
      <div class="notice note" data-verdict="unsupported">
        <strong>This dossier is too new to audit here</strong>
        <p>{message} That is neither a pass nor a failure.</p>
      </div>
    );
  }
  return (
    <div class="notice bad" data-verdict="fail">
      <strong>The audit fails</strong>
      <p>{message}</p>
      <p class="quiet">
        <code>{code}</code> at <code>{where}</code>
      </p>
    </div>
  );
}

function Holds({ account }: { account: Account }): JSX.Element {
  const { verdict, title, receipt: { predicate }, signers, recomputed, logIndex, gaps, hallsWord } =
    account;
  return (
    <div class={verdict === "pass" ? "notice good" : "notice note"} data-verdict={verdict}>
      <strong>
        {verdict === "pass" ? "The audit passes" : "The audit is incomplete, which is not a pass"}
      </strong>
      <p>
        <bdi>{title}</bdi>: {predicate.outcome}
        {predicate.drill && " (a drill)"}.
      </p>
      <ul class="ticks">
        <li>
          {counted(predicate.events, "event")} replayed, signed by {counted(signers.length, "key")}
        </li>
        <li>{counted(recomputed, "verdict")} recomputed from the files</li>
        <li>The receipt follows from the events, and is entry {logIndex} of the hall's log</li>
      </ul>
      {[...gaps, ...account.breaches].map((finding) => <p key={finding}>{finding}</p>)}
      {account.requestersWord.length > 0 && (
        <p class="quiet">Still the requester's word: {account.requestersWord.join("; ")}.</p>
      )}
      <p class="quiet">Still the hall's word: {hallsWord.join("; ")}.</p>
    </div>
  );
}
