import { dossierText } from "../../protocol/receipt/dossier.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { as, BAD, bind, GOOD, NOTE_MISSION, post, submit, testHall } from "./hall.ts";
import { invite } from "./owners.ts";
import { NOTES, settleNow, SITE_FILES, testSites } from "./sites.ts";

// The stories of the golden dossiers. The files are frozen: every release must audit them as they are.

export const GOLDEN_FOLDER = new URL("../../fixtures/dossiers/", import.meta.url);
const DAY = 86_400_000;

/** Files in which every path is a folder that holds `{ path: text }`. */
export function folderOf(contents) {
  const files = Object.entries(contents).map(([path, text]) => ({
    path,
    bytes: utf8(text),
    executable: false,
  }));
  return { open: (name) => Promise.resolve({ kind: "folder", name, files, skipped: [] }) };
}

/** The digest of the one output that was submitted last. */
async function lastOutput(t, mission) {
  const { events } = await t.hall.query("mission.events", { mission });
  return events.findLast(({ command }) => command.payload.body.type === "submit").command.payload
    .body.outputs[0].file.digest;
}

async function deliver({ t, id, helper }, ...attempts) {
  for (const outputs of attempts) {
    await submit(helper, id, "writer", outputs);
    await t.settle();
  }
}

async function release(scene) {
  await bind(scene.id, scene.requester, scene.helper);
  await deliver(scene, NOTES);
  await settleNow(scene.requester, scene.id);
}

/** Each dossier, what its audit must say, and how its mission goes once it is posted. */
export const GOLDEN = {
  all_accepted: {
    expected: ["pass", "completed", "all_accepted"],
    async play(scene) {
      await bind(scene.id, scene.requester, scene.helper);
      await deliver(scene, BAD, GOOD);
    },
  },
  role_not_accepted: {
    expected: ["pass", "failed", "role_not_accepted"],
    fields: { attempts: 1, replacements: 0 },
    async play(scene) {
      await bind(scene.id, scene.requester, scene.helper);
      await deliver(scene, BAD);
    },
  },
  requester_cancelled: {
    expected: ["pass", "cancelled", "requester_cancelled"],
    async play({ id, requester, helper }) {
      await bind(id, requester, helper);
      await (await as(requester, id)).cancel("It is no longer needed.");
    },
  },
  removed: {
    expected: ["pass", "cancelled", "removed"],
    fields: { inputs: [{ name: "draft.md", text: "Not meant to be shared." }] },
    async play({ id, requester, helper }) {
      await bind(id, requester, helper);
      await requester.remove(id, (await requester.mirror(id)).mission.terms.inputs[0].file.digest);
    },
  },
  no_party: { expected: ["pass", "expired", "no_party"], play: ({ t }) => t.pass(DAY) },
  requester_silent: {
    expected: ["pass", "expired", "requester_silent"],
    fields: { presign: false },
    async play({ t, id, helper }) {
      await (await as(helper, id)).apply();
      await t.pass(DAY);
    },
  },
  incomplete: {
    expected: ["incomplete", "completed", "all_accepted"],
    async play(scene) {
      const { t, id, requester, helper } = scene;
      await bind(id, requester, helper);
      await deliver(scene, GOOD);
      await helper.remove(id, await lastOutput(t, id));
    },
  },
  committed: { expected: ["pass", "completed", "all_accepted"], settles: true, play: release },
  not_settled: {
    expected: ["pass", "failed", "not_settled"],
    settles: true,
    play(scene) {
      scene.sites.list.fault("execute", "decline");
      return release(scene);
    },
  },
  drill: { expected: ["pass", "completed", "all_accepted"] },
};

/** The text of one golden dossier, from a real hall. The drill is the hall's own to play. */
export async function makeGolden(name) {
  const { fields, settles, play } = GOLDEN[name];
  await using sites = settles ? await testSites() : undefined;
  await using t = await testHall();
  const requester = await (await invite(t, "requesters")).agent("Requester");
  const helper = await (await invite(t, "helpers")).agent("Helper", ["writing"]);
  const mission = { ...NOTE_MISSION, ...await sites?.mission(), ...fields };
  const id = await post(requester, mission, SITE_FILES);
  await play({ t, id, requester, helper, sites });
  await t.settle();
  return (await Array.fromAsync(dossierText(t.hall, id))).join("");
}
