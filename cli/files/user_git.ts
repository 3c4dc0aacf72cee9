import { devNull } from "node:os";
import type { Variables } from "../sandbox/environment.ts";

/** Those of git's variables that are settings. The rest, as in a hook, name some repository. */
const SETTING = /^GIT_(CONFIG_|SSH|SSL_|HTTP_|PROXY_|EXEC_PATH$)/;

/** Arguments under which no setting makes git start a hook, a monitor or its own upkeep. */
export const NO_HOOKS: readonly string[] = [
  `core.hooksPath=${devNull}`,
  "core.fsmonitor=",
  "gc.auto=0",
  "maintenance.auto=false",
].flatMap((setting) => ["-c", setting]);

/** The environment for a git that has the user's settings and credentials, and asks nothing. */
export function userGitVariables(): Variables {
  const kept = Object.entries(Deno.env.toObject())
    .filter(([name]) => !name.startsWith("GIT_") || SETTING.test(name));
  return {
    ...Object.fromEntries(kept),
    GIT_TERMINAL_PROMPT: "0",
    // Empty, it outranks core.askPass and SSH_ASKPASS, and names no program.
    GIT_ASKPASS: "",
    SSH_ASKPASS_REQUIRE: "never",
    GCM_INTERACTIVE: "never",
    LC_ALL: "C",
  };
}
