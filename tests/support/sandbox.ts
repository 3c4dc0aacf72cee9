import { findProgram } from "../../cli/files/paths.ts";

/** Whether bubblewrap is installed and allowed to make its namespaces. */
export const hasBubblewrap: boolean = await bubblewrapWorks();

/**
 * `Deno.test`, for a test that needs bubblewrap. Without it the name says that it skipped, unless
 * `$GUILDHALL_NO_SKIP` is set, and then it fails.
 */
export function sandboxTest(name: string, fn: (t: Deno.TestContext) => Promise<void>): void {
  const ignore = !hasBubblewrap && !Deno.env.get("GUILDHALL_NO_SKIP");
  Deno.test({ name: ignore ? `${name} (skipped: no working bubblewrap)` : name, ignore, fn });
}

/** `sandboxTest`, for a test of `--net`, which needs socat, and curl as its client. */
export function netTest(name: string, fn: (t: Deno.TestContext) => Promise<void>): void {
  const lacking = ["socat", "curl"].find((tool) => !findProgram(tool, Deno.env.get("PATH") ?? ""));
  if (lacking === undefined || Deno.env.get("GUILDHALL_NO_SKIP")) sandboxTest(name, fn);
  else Deno.test({ name: `${name} (skipped: no ${lacking})`, ignore: true, fn });
}

// Asks bubblewrap itself: if our own probe broke, every test of it would skip in silence.
async function bubblewrapWorks(): Promise<boolean> {
  const args = ["--unshare-all", "--unshare-user", "--ro-bind", "/", "/", "--proc", "/proc"];
  try {
    return (await new Deno.Command("bwrap", { args: [...args, "true"] }).output()).success;
  } catch {
    return false;
  }
}
