// Type-checks the source alone: tests carry no annotations.
import { ROOT, sourceFiles } from "./sources.ts";

const check = new Deno.Command(Deno.execPath(), {
  args: ["check", "--quiet", ...sourceFiles()],
  cwd: ROOT,
});
Deno.exit((await check.spawn().status).code);
