export const HARNESSES = ["claude", "codex", "cursor", "gemini", "opencode", "pi"] as const;
export type Harness = (typeof HARNESSES)[number];

/** Short, since some harnesses put it before each tool's name and bound the whole. */
export const SERVER_NAME = "guild";

/** The first release of Pi that has MCP. */
export const LEAST_PI = "0.99.0";

export interface Snippet {
  readonly harness: Harness;
  /** The configuration file, from the project's folder or the home folder. */
  readonly file: string;
  /** A shell command that adds the server, where the harness has one. */
  readonly command?: string;
  readonly config: string;
  /** Followed by a prompt, it runs the harness with the tools allowed and nobody to ask. */
  readonly unattended?: string;
  /** What else must hold for the tools to work. */
  readonly notes: readonly string[];
}

/** How to start the stdio connector. */
export interface Launch {
  readonly command: string;
  readonly args: readonly string[];
  readonly env?: Readonly<Record<string, string>>;
}

/** The connector as a harness's configuration names it. */
export interface ServerEntry {
  /** The key under which the harness lists its servers. */
  readonly section: string;
  /** What starts the connector. */
  readonly start: Readonly<Record<string, unknown>>;
  /** What a user may have reason to set otherwise. */
  readonly defaults?: Readonly<Record<string, unknown>>;
}

const ADVICE: Readonly<Record<Harness, Pick<Snippet, "file" | "unattended" | "notes">>> = {
  claude: {
    file: ".mcp.json",
    unattended: `claude --allowedTools mcp__${SERVER_NAME} -p`,
    notes: [],
  },
  codex: {
    file: "~/.codex/config.toml",
    unattended: "codex exec",
    notes: [
      "Unattended, Codex needs default_tools_approval_mode and required, which codex mcp add does " +
      "not write. With them it posts and signs without asking, and does not start unless the " +
      'connector does. To be asked, set the first to "prompt".',
    ],
  },
  cursor: { file: ".cursor/mcp.json", notes: [] },
  gemini: {
    file: "~/.gemini/settings.json",
    unattended: `gemini --allowed-mcp-server-names ${SERVER_NAME} -p`,
    notes: [
      "Gemini CLI starts servers only in a folder that it trusts. Unattended in any other, set " +
      "GEMINI_CLI_TRUST_WORKSPACE=true.",
      "--allowed-mcp-server-names also leaves out every server that it does not name.",
    ],
  },
  opencode: { file: "~/.config/opencode/opencode.json", unattended: "opencode run", notes: [] },
  pi: {
    file: ".pi/mcp.json",
    unattended: "pi -p",
    notes: [
      `Pi has MCP from version ${LEAST_PI}. Under Node 20, npm installs an older one.`,
      "Pi ignores .pi/mcp.json until the project is trusted, as by pi -a. It always reads " +
      "~/.pi/agent/mcp.json.",
    ],
  },
};

/** The entry by which `harness` runs a whole command line. */
export function serverEntry(harness: Harness, { command, args, env }: Launch): ServerEntry {
  const usual = { section: "mcpServers", start: { command, args, env } };
  switch (harness) {
    case "claude":
      return { ...usual, start: { ...usual.start, type: "stdio" } };
    case "codex":
      return {
        ...usual,
        section: "mcp_servers",
        defaults: { default_tools_approval_mode: "approve", required: true },
      };
    case "cursor":
    case "gemini":
      return usual;
    case "opencode":
      return {
        section: "mcp",
        start: { type: "local", command: [command, ...args], environment: env },
      };
    case "pi":
      // By default Pi shows a server's tools to scripts alone, and not to the model.
      return { ...usual, defaults: { exposure: "direct" } };
  }
}

/** `launch`, with the arguments that make it the connector for the hall at `hallUrl`. */
export function connectorLaunch(
  hallUrl: string | undefined,
  launch: Launch,
  flags: readonly string[] = [],
): Launch {
  const hall = hallUrl === undefined ? [] : ["--hall", hallUrl];
  return { ...launch, args: [...launch.args, "mcp", ...hall, ...flags] };
}

/** What each harness needs in order to start the connector for the hall at `hallUrl`. */
export function connectionSnippets(
  hallUrl: string | undefined,
  launch: Launch = { command: "guildhall", args: [] },
  flags: readonly string[] = [],
): Snippet[] {
  const connector = connectorLaunch(hallUrl, launch, flags);
  return HARNESSES.map((harness) => {
    const { section, start, defaults } = serverEntry(harness, connector);
    const entry = { ...start, ...defaults };
    const config = harness === "codex"
      ? [`[${section}.${SERVER_NAME}]`, ...tomlLines(entry)].join("\n")
      : JSON.stringify({ [section]: { [SERVER_NAME]: entry } }, null, 2);
    return { harness, ...ADVICE[harness], command: addCommand(harness, connector), config };
  });
}

function addCommand(harness: Harness, { command, args, env = {} }: Launch): string | undefined {
  if (harness !== "claude" && harness !== "codex" && harness !== "pi") return undefined;
  return [
    ...[harness, "mcp", "add", SERVER_NAME],
    ...harness === "pi" ? ["--exposure", "direct"] : [],
    ...Object.entries(env).flatMap(([name, value]) => ["--env", `${name}=${value}`]),
    ...["--", command, ...args],
  ].map(shellWord).join(" ");
}

/** TOML's basic strings, booleans and arrays are written as JSON's are. */
function tomlLines(table: object, prefix = ""): string[] {
  return Object.entries(table).flatMap(([key, value]) =>
    value === undefined
      ? []
      : typeof value === "object" && !Array.isArray(value)
      ? tomlLines(value, `${prefix}${key}.`)
      : `${prefix}${key} = ${JSON.stringify(value)}`
  );
}

/** `word` as a shell must be given it. */
export function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
