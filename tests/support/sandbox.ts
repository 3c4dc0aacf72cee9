/** Whether bubblewrap is installed and allowed to make its namespaces. */
export const hasBubblewrap: boolean = await bubblewrapWorks();

/** `Deno.test`, for a test that needs bubblewrap. Without it, the name says that it skipped. */
export function sandboxTest(name: string, fn: (t: Deno.TestContext) => Promise<void>): void {
  const suffix = hasBubblewrap ? "" : " (skipped: no working bubblewrap)";
  Deno.test({ name: name + suffix, ignore: !hasBubblewrap, fn });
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
