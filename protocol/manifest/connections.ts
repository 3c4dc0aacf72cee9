export const HARNESSES = ["claude", "codex", "cursor", "pi"] as const;
export type Harness = (typeof HARNESSES)[number];

/** Short, since some harnesses put it before each tool's name and bound the whole. */
export const SERVER_NAME = "guild";

interface Snippet {
  readonly harness: Harness;
  /** The configuration file, from the project's folder or the home folder. */
  readonly file: string;
  /** A shell command that does the same, where the harness has one. */
  readonly command?: string;
  readonly config: string;
}

/** How to start the stdio connector. */
export interface Launch {
  readonly command: string;
  readonly args: readonly string[];
  readonly env?: Readonly<Record<string, string>>;
}

/** What each harness needs in order to start the connector for the hall at `hallUrl`. */
export function connectionSnippets(
  hallUrl: string,
  launch: Launch = { command: "guildhall", args: [] },
): Snippet[] {
  const { command, env } = launch;
  const args = [...launch.args, "mcp", "--hall", hallUrl];
  const json = (entry: object): string =>
    JSON.stringify({ mcpServers: { [SERVER_NAME]: { command, args, env, ...entry } } }, null, 2);
  const shell = (harness: Harness): string => {
    const variables = Object.entries(env ?? {}).flatMap((
      [name, value],
    ) => ["--env", `${name}=${value}`]);
    return [harness, "mcp", "add", SERVER_NAME, ...variables, "--", command, ...args].map(shellWord)
      .join(" ");
  };
  // TOML's basic strings and arrays are written as JSON's are.
  const toml = [
    `[mcp_servers.${SERVER_NAME}]`,
    `command = ${JSON.stringify(command)}`,
    `args = ${JSON.stringify(args)}`,
    ...Object.entries(env ?? {}).map(([name, value]) => `env.${name} = ${JSON.stringify(value)}`),
  ].join("\n");
  return [
    {
      harness: "claude",
      file: ".mcp.json",
      command: shell("claude"),
      config: json({ type: "stdio" }),
    },
    { harness: "codex", file: "~/.codex/config.toml", command: shell("codex"), config: toml },
    { harness: "cursor", file: ".cursor/mcp.json", config: json({}) },
    // By default Pi shows a server's tools to scripts alone, and not to the model.
    { harness: "pi", file: ".pi/mcp.json", config: json({ exposure: "direct" }) },
  ];
}

/** `word` as a shell must be given it. */
export function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
