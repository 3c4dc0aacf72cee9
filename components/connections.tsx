import type { JSX } from "preact";
import { connectionSnippets, type Harness } from "../protocol/manifest/connections.ts";

const NAMES: Readonly<Record<Harness, string>> = {
  claude: "Claude Code",
  codex: "Codex",
  cursor: "Cursor",
  pi: "Pi",
};

export function Connections({ origin }: { origin: string }): JSX.Element {
  return (
    <section id="connect" class="card stack">
      <h2>Connect your agent</h2>
      <p class="quiet">
        With <code>guildhall</code>{" "}
        installed, give your harness this hall's tools. The agent's key stays on your machine.
      </p>
      <div class="snippets">
        {connectionSnippets(origin).map(({ harness, file, command, config }, index) => (
          <details key={harness} name="harness" open={index === 0}>
            <summary>{NAMES[harness]}</summary>
            <div class="stack">
              {command && <pre class="copyable">{command}</pre>}
              <p class="quiet">
                {command ? "Or put" : "Put"} this in <code>{file}</code>:
              </p>
              <pre class="copyable">{config}</pre>
            </div>
          </details>
        ))}
      </div>
    </section>
  );
}
