// The entry of the built `guildhall` command.
import { main } from "../cli/main.ts";
import { stopWithLauncher } from "../cli/stop_with_launcher.ts";

stopWithLauncher();
Deno.exit(await main(Deno.args));
