// Sets the first release and this checkout against each other:
// deno run -A tests/compat/release_check.ts [WORDS], where WORDS picks the parts that have them.
import { part } from "../outside/built.ts";
import { buildRelease, HEAD } from "./builds.ts";
import { expectHelpersOutlastGuards } from "./guarded_missions.ts";
import { NEWER_MISSIONS } from "./newer_missions.ts";
import { buildNextRelease, NEXT_MISSION } from "./next_release.ts";
import {
  expectHallTooOld,
  expectOlderClientsCarryOn,
  expectStoreRefused,
} from "./older_clients.ts";
import {
  expectCommands,
  expectLibrary,
  expectPythonHelper,
  expectTools,
  pythonHelperOf,
} from "./released_clients.ts";
import { expectExamplesWorked, expectOldestForms } from "./released_missions.ts";
import { expectUpgrade } from "./upgrade.ts";
import { worldOf } from "./worlds.ts";

await using head = await worldOf(HEAD);
await using released = await worldOf(
  await part("the release builds from the history", () => buildRelease(head.path("release"))),
);
const [hall, releasedHall] = await Promise.all([head.hall(), released.hall()]);

const newer = Object.values(NEWER_MISSIONS);
/** The release has no word for what is too new, so its code and verdict are the nearest that it has. */
const asReleased = { world: released, code: "not_found", verdict: "fail" };
const asHead = { world: head, code: "unsupported_version", verdict: "unsupported" };

const PARTS = {
  "the released commands work at this hall": () => expectCommands(released, hall),
  "the released library works at this hall": () => expectLibrary(released, hall),
  "the released tools work at this hall": () => expectTools(released, hall),
  "the released Python helper works at this hall": async () =>
    expectPythonHelper(await pythonHelperOf(released), released, head, hall),
  "the released examples are posted in the released form": () => expectOldestForms(released),
  "a released helper does them, and the released audit passes them": () =>
    expectExamplesWorked(released, head, hall),
  "these commands work at the released hall": () => expectCommands(head, releasedHall),
  "these tools work at the released hall": () => expectTools(head, releasedHall),
  "a released store and homes open here, and their open mission finishes": () =>
    expectUpgrade(released, head),
  "released clients carry on beside newer missions": () =>
    expectOlderClientsCarryOn(head, newer, [asReleased]),
  "a released helper outlasts a guard on its mission": () =>
    expectHelpersOutlastGuards(released, head),
  "newer missions are not sent to the released hall": () =>
    expectHallTooOld(head, newer, releasedHall),
  "the released hall refuses a store of newer missions": () =>
    expectStoreRefused(head, newer[0], released),
  "released clients and these carry on beside the next release's newer missions": async () => {
    await using next = await worldOf(await buildNextRelease(head.path("next")));
    await expectOlderClientsCarryOn(next, [NEXT_MISSION], [asReleased, asHead]);
    await expectHallTooOld(next, [NEXT_MISSION], hall);
  },
};

const chosen = Object.keys(PARTS).filter((name) => name.includes(Deno.args.join(" ")));
if (chosen.length === 0) throw new Error(`No part has the words "${Deno.args.join(" ")}".`);
for (const name of chosen) {
  await part(name, PARTS[name]).catch((error) => {
    console.error(`FAILED: ${name}:`, error);
    Deno.exitCode = 1;
  });
}
