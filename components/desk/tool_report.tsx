import type { JSX } from "preact";
import type { Difference } from "../../protocol/manifest/fingerprint.ts";

const SHOWN_DIFFERENCES = 8;
const HOW = {
  changed: "differs from what the hall signed",
  unlisted: "was not registered by the hall",
  missing: "should be registered, and is not",
} as const;

interface Props {
  readonly host: "native" | "polyfill";
  readonly count: number;
  readonly differences: readonly Difference[];
  readonly signed?: boolean;
}

/** How the page's tools compare with the hall's fingerprint. */
export function ToolReport({ host, count, differences, signed }: Props): JSX.Element {
  return (
    <section class="stack">
      <h3>Tools for a browser agent</h3>
      {differences.length > 0 || signed === false
        ? (
          <ul class="notice note lines">
            {signed === false && <li>The fingerprint is not signed by the hall's key.</li>}
            {differences.slice(0, SHOWN_DIFFERENCES).map(({ name, how }) => (
              <li key={name}>
                <code>{name}</code> {HOW[how]}.
              </li>
            ))}
          </ul>
        )
        : <p>All {count} registered tools match the hall's signed fingerprint.</p>}
      <p class="hint">
        This is the hall's own word: it serves the tools, the fingerprint and this check.{" "}
        {host === "native"
          ? "This browser has WebMCP."
          : "This browser has no WebMCP, so a polyfill offers them to agents inside the page."}
      </p>
    </section>
  );
}
