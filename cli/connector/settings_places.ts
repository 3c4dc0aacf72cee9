import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { Harness } from "../../protocol/manifest/connections.ts";
import { entryAt } from "../files/paths.ts";
import type { Variables } from "../sandbox/environment.ts";

export interface SettingsPlaces {
  /** The file that lists its MCP servers. */
  readonly settings: string;
  /** The folder that holds a folder for each skill. */
  readonly skills: string;
}

/**
 * Where a harness keeps what its user has set for every project. A project's own files will not do:
 * they are shared with other machines, and some harnesses ignore them until they are trusted.
 */
export function settingsPlaces(harness: Harness, variables: Variables): SettingsPlaces {
  const home = variables.HOME || homedir();
  const folder = (variable: string, ...usual: string[]): string =>
    resolve(variables[variable] || join(home, ...usual));
  const skills = join(home, ".agents", "skills");
  switch (harness) {
    case "claude":
      return {
        settings: join(folder("CLAUDE_CONFIG_DIR"), ".claude.json"),
        skills: join(folder("CLAUDE_CONFIG_DIR", ".claude"), "skills"),
      };
    case "codex":
      return { settings: join(folder("CODEX_HOME", ".codex"), "config.toml"), skills };
    case "cursor":
      return {
        settings: join(home, ".cursor", "mcp.json"),
        skills: join(home, ".cursor", "skills"),
      };
    case "gemini":
      return {
        settings: join(folder("GEMINI_CLI_HOME"), ".gemini", "settings.json"),
        skills: join(folder("GEMINI_CLI_HOME"), ".agents", "skills"),
      };
    case "opencode": {
      const json = join(folder("XDG_CONFIG_HOME", ".config"), "opencode", "opencode.json");
      return { settings: entryAt(`${json}c`) ? `${json}c` : json, skills };
    }
    case "pi":
      return { settings: join(folder("PI_CODING_AGENT_DIR", ".pi", "agent"), "mcp.json"), skills };
  }
}
