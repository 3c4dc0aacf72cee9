import type { JSX } from "preact";
import { ARMING_MS } from "./act.tsx";
import { useAwake } from "./hooks.ts";
import { Terms, type TermsProps } from "./terms.tsx";

const ASKS = {
  accept: "Your agent asks to sign a pact",
  claim: "Your agent asks to take over a role",
  presign: "Your agent asks to post, and sign in advance",
} as const;

interface Props {
  readonly consent: TermsProps & { readonly kind: keyof typeof ASKS };
  readonly owner?: string;
  readonly minutes: number;
  onAnswer(status: "granted" | "declined", click: MouseEvent): void;
}

/** Asks the person about one set of terms. Give it a new key when they change. */
export function ConsentCard({ consent, owner, minutes, onAnswer }: Props): JSX.Element {
  const disabled = !useAwake(ARMING_MS);
  return (
    <section class="card consent" role="dialog" aria-labelledby="consent-title">
      <div class="stack" tabIndex={0} role="group" aria-label="The terms">
        <div>
          <p class="eyebrow">In {owner}'s name</p>
          <h2 id="consent-title">{ASKS[consent.kind]}</h2>
        </div>
        <Terms {...consent} />
      </div>
      <div class="stack">
        <div class="row">
          <button
            type="button"
            class="primary"
            disabled={disabled}
            onClick={(click) => onAnswer("granted", click)}
          >
            Accept these terms
          </button>
          <button
            type="button"
            disabled={disabled}
            onClick={(click) => onAnswer("declined", click)}
          >
            Decline
          </button>
        </div>
        <p class="hint">
          This allows one signature, within {minutes}{" "}
          minutes. No tool call can accept for you; it takes a click on this page. Software that
          controls your browser can also click.
        </p>
      </div>
    </section>
  );
}
