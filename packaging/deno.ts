import { ROOT } from "./layout.ts";

/** Runs this Deno in the checkout. Throws with all that it wrote, unless it succeeds. */
export async function runDeno(...args: string[]): Promise<void> {
  const { success, stdout, stderr } = await new Deno.Command(Deno.execPath(), {
    args,
    cwd: ROOT,
    env: { NO_COLOR: "1" },
    stdin: "null",
  }).output();
  if (success) return;
  throw new Error(`deno ${args.join(" ")} failed:\n${await new Blob([stdout, stderr]).text()}`);
}
