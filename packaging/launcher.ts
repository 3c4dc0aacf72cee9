// The package's `guildhall`, which Node runs. It stands in for the Deno process that it starts.
import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import { constants } from "node:os";
import process from "node:process";
import { commandArgs, LAUNCHER_VARIABLE } from "./layout.ts";

const PASSED_ON = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"] as const;

/** The binary itself. The bin of npm's `deno` is a wrapper that passes no signal on. */
function denoPath(): string {
  try {
    return createRequire(import.meta.url)("deno/install_api.cjs").runInstall();
  } catch (error) {
    return giveUp(error);
  }
}

function giveUp(error: unknown): never {
  const [why] = (error instanceof Error ? error.message : String(error)).split("\n");
  console.error(`error: Cannot start Deno, on which guildhall runs: ${why}`);
  console.error(
    "Install guildhall again with its optional dependencies. " +
      "It needs macOS, Windows or Linux with glibc, on x64 or arm64.",
  );
  process.exit(2);
}

// The streams are inherited and not copied, so the command itself sees a terminal, or its input end.
const child = spawn(denoPath(), [...commandArgs(), ...process.argv.slice(2)], {
  stdio: "inherit",
  env: { ...process.env, DENO_NO_UPDATE_CHECK: "1", [LAUNCHER_VARIABLE]: String(process.pid) },
});
for (const signal of PASSED_ON) {
  // Windows gives Ctrl-C to both processes, and there a signal sent on would kill outright.
  process.on(signal, () => process.platform === "win32" || child.kill(signal));
}
child.on("error", giveUp);
child.on("exit", (code, signal) => {
  process.exitCode = code ?? 128 + constants.signals[signal!];
  if (!signal) return;
  process.removeAllListeners(signal);
  process.kill(process.pid, signal);
});
