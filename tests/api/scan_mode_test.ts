import assert from "node:assert/strict";
import { prepare } from "../../client/hire/prepare.ts";
import { sampleTokens } from "../../protocol/safety/test_samples.ts";
import { as, bind, NOTE_MISSION, submit, testHall } from "../support/hall.ts";
import { invite } from "../support/owners.ts";

const TOKEN = sampleTokens()[0][1];
const EMAIL = ["ada", "acme.io"].join("@");
const saying = (text) => ({ ...NOTE_MISSION, goal: text, inputs: [{ name: "a.txt", text }] });

for (const [scan, text] of [["secrets", EMAIL], ["off", TOKEN]]) {
  Deno.test(`a hall with scan ${scan} and its clients let the same files and prose pass`, async () => {
    await using hall = await testHall({ private: true, scan });
    const owner = await invite(hall, "team");
    const [asker, helper] = [await owner.agent("Asker"), await owner.agent("Helper", ["writing"])];
    assert.equal(asker.scan, scan);
    const { mission } = await asker.post(await prepare(saying(text), undefined, { scan }));
    await bind(mission, asker, helper);
    await (await as(helper, mission)).say(text);
    await submit(helper, mission, "writer", { "note.md": `hello ${text}` });
    await hall.settle();
    assert.equal((await asker.hall.query("mission.get", { mission })).ending, "all_accepted");
  });
}

Deno.test("a hall that scans for secrets refuses one, whatever its client does", async () => {
  await using hall = await testHall({ private: true, scan: "secrets" });
  const asker = await (await invite(hall, "team")).agent("Asker");
  const refused = { code: "unsafe_content" };
  await assert.rejects(prepare(saying(TOKEN), undefined, { scan: asker.scan }), refused);
  const unscanned = await prepare(saying(TOKEN), undefined, { scan: "off" });
  await assert.rejects(asker.post(unscanned), { code: "invalid_input", where: "scan" });
  asker.info.scan = "off";
  await assert.rejects(asker.post(unscanned), refused);
});
