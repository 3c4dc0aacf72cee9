import { LAUNCHER_VARIABLE } from "../packaging/layout.ts";

const WATCH_MS = 250;

/**
 * A launcher that is killed outright can pass nothing on, and would leave a hall holding its port
 * and store. So the command stops itself, in good order, once it has another parent. Windows needs
 * none of this: there Node's children end with it.
 */
export function stopWithLauncher(): void {
  const launcher = Number(Deno.env.get(LAUNCHER_VARIABLE));
  Deno.env.delete(LAUNCHER_VARIABLE);
  if (!launcher || Deno.build.os === "windows") return;
  const watch = setInterval(() => {
    if (Deno.ppid === launcher) return;
    clearInterval(watch);
    Deno.kill(Deno.pid, "SIGTERM");
  }, WATCH_MS);
  Deno.unrefTimer(watch);
}
