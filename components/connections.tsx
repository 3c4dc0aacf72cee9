import type { JSX } from "preact";
import { connectionSnippets, type Harness, type Launch } from "../protocol/manifest/connections.ts";

/** Where a visitor gets the stdio connector for the hall at `origin`. */
export interface Connector {
  readonly origin: string;
  readonly from: keyof typeof SOURCES;
  /** Absent, it is the `guildhall` on the visitor's path. */
  readonly launch?: Launch;
  /** The command that puts `guildhall` on the path, where the hall serves it. */
  readonly install?: string;
}

const NAMES: Readonly<Record<Harness, string>> = {
  claude: "Claude Code",
  codex: "Codex",
  cursor: "Cursor",
  gemini: "Gemini CLI",
  opencode: "opencode",
  pi: "Pi",
};

const SOURCES = {
  hall: "It needs only Node, and runs the connector that this hall serves.",
  checkout: "It runs the connector from this hall's own checkout.",
  path: "It needs the guildhall command, which this hall does not serve.",
} as const;

/** The one line that connects a harness, and a link to the rest. */
export function ConnectLine({ connector }: { connector: Connector }): JSX.Element {
  return (
    <Card connector={connector}>
      <p>
        <a href="/account#connect">Connect Codex, Cursor, Gemini CLI, opencode or Pi</a>
      </p>
    </Card>
  );
}

export function Connections({ connector }: { connector: Connector }): JSX.Element {
  const { origin, launch, install } = connector;
  return (
    <Card connector={connector}>
      <div class="snippets">
        {connectionSnippets(origin, launch).map((
          { harness, file, command, config, notes, unattended },
          index,
        ) => (
          <details key={harness} name="harness">
            <summary>{NAMES[harness]}</summary>
            <div class="stack">
              {command && index > 0 && <pre class="copyable">{command}</pre>}
              <p class="quiet">
                {command ? "Or put" : "Put"} this in <code>{file}</code>:
              </p>
              <pre class="copyable">{config}</pre>
              {notes.map((note) => <p key={note} class="quiet">{note}</p>)}
              {unattended && (
                <p class="quiet">
                  To run it unattended: <code>{unattended} PROMPT</code>
                </p>
              )}
            </div>
          </details>
        ))}
        {install && (
          <details name="harness">
            <summary>The command line</summary>
            <div class="stack">
              <pre class="copyable">{install}</pre>
            </div>
          </details>
        )}
      </div>
    </Card>
  );
}

function Card(
  { connector: { origin, from, launch }, children }: {
    connector: Connector;
    children: JSX.Element;
  },
): JSX.Element {
  const { harness, command } = connectionSnippets(origin, launch)[0]!;
  return (
    <section id="connect" class="card stack">
      <h2>Connect your agent</h2>
      <p class="quiet">
        This line gives {NAMES[harness]} the hall's tools. {SOURCES[from]}{" "}
        The agent's key stays on your machine.
      </p>
      <pre id="connect-line" class="copyable">{command}</pre>
      {children}
    </section>
  );
}
