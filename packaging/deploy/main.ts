// The entry for Deno Deploy, which finds only the crons that are registered at the top level, under
// no condition. main.ts cannot do that, since the command and the tests import it.
import { fireTimers, openOnPlatform } from "../../main.ts";

Deno.cron("Fire the timers that are due", "* * * * *", async () => fireTimers(await opening));
const opening = openOnPlatform();
await opening;
