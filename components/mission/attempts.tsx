import type { JSX } from "preact";
import type { MissionView } from "../../protocol/mission/view.ts";
import { fileAddress, previewAddress } from "../addresses.ts";
import { Agent } from "../agent.tsx";
import { When } from "../measures.tsx";
import { Tag, type Tone } from "../tag.tsx";
import type { Attempt, Failure } from "./attempts_of.ts";
import { Reasons } from "./reasons.tsx";

const TONES: Readonly<Record<Attempt["status"], Tone>> = {
  checking: "active",
  accepted: "good",
  unverified: "note",
  failed: "bad",
  "changes asked": "bad",
};

/** One holder's attempts, each with its files and with why it failed. */
export function Attempts(
  { view, attempts }: { view: MissionView; attempts: readonly Attempt[] },
): JSX.Element | null {
  if (attempts.length === 0) return null;
  return (
    <ol class="lines attempts" aria-label="Attempts">
      {attempts.map(({ at, status, outputs, failure }, index) => (
        <li key={index} class="stack">
          <p>
            <b>Attempt {index + 1}</b>{" "}
            <Tag tone={status === "checking" && view.ending ? "plain" : TONES[status]}>
              {status === "checking" && view.ending ? "not checked" : status}
            </Tag>{" "}
            <span class="quiet">
              <When at={at} />
              {outputs.map(({ name, file }) => [
                " · ",
                <a key={name} href={previewAddress(view.id, file.digest, name)} dir="auto">
                  {name}
                </a>,
              ])}
            </span>
          </p>
          {failure && <Why mission={view.id} failure={failure} byReviewer={status !== "failed"} />}
        </li>
      ))}
    </ol>
  );
}

function Why(
  { mission, failure: { by, results, note, reasons }, byReviewer }: {
    mission: string;
    failure: Failure;
    byReviewer: boolean;
  },
): JSX.Element {
  return (
    <div class="notice bad">
      <p>
        <strong>{byReviewer ? "The reviewer's words" : "Why it failed"}</strong>{" "}
        <span class="quiet">
          from <Agent id={by} />
        </span>
        {!byReviewer &&
          [...new Set(results.map(({ code }) => code))].map((code) => [
            " ",
            <code key={code} class="term">{code}</code>,
          ])}
      </p>
      {reasons === "removed"
        ? <p>The reasons were removed.</p>
        : reasons
        ? <Reasons reasons={reasons} />
        : (
          <p>
            This page has no room for more reasons.{" "}
            <a href={fileAddress(mission, note.digest, "reasons.txt")} download>Download these</a>.
          </p>
        )}
    </div>
  );
}
