import assert from "node:assert/strict";
import { base64 } from "@scure/base";
import { layOutInputs } from "../../cli/work/inputs.ts";
import { diskFiles } from "../../cli/files/read_mission.ts";
import { scratch } from "../../cli/files/test_scratch.ts";
import { prepare } from "../../client/hire/prepare.ts";
import { Mirror } from "../../client/mirror.ts";
import { GuildError } from "../../protocol/errors.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { digestOf } from "../../protocol/trust/digest.ts";
import { NOTE_MISSION, testHall } from "../support/hall.ts";

Deno.test("a folder goes up with progress, and comes down several files at a time", async (test) => {
  await using t = await testHall();
  const texts = Array.from({ length: 520 }, (_, n) => `file ${n}`);
  const large = ["a ", "b "].map((word) => word.repeat(300_000));
  await using dir = scratch({
    ...Object.fromEntries([...texts, ...large].map((text, n) => [`app/${n}`, text])),
    "sample.csv": "id\n1\n",
  });
  Deno.symlinkSync("7", dir.at("app/link"));
  const data = { ...NOTE_MISSION, inputs: ["app"], sealed: ["sample.csv"] };
  const prepared = await prepare(data, diskFiles(dir.root));
  const agent = await t.agent("Requester");
  const told = [];
  const { mission } = await agent.post(prepared, undefined, (...counts) => told.push(counts));
  // Salted digests decide where the two large files fall among the rest.
  assert.ok(told.length >= 2 && told.length <= 5, `${told.length} uploads`);
  assert.deepEqual(told.at(-1), [526, 526]);

  await test.step("an answer has no sealed or unknown file, and keeps to its size", async () => {
    const known = [texts[0], "unknown", ...large].map((text) => digestOf(utf8(text)));
    const digests = [prepared.terms.sealed[0].file.digest, ...known].join();
    const { contents } = await t.hall.query("file.several", { mission, digests });
    const given = (text) => base64.encode(utf8(text));
    assert.deepEqual(contents, [null, given(texts[0]), null, given(large[0]), null]);
    const tooMany = { mission, digests: Array(65).fill(known[0]).join() };
    await assert.rejects(t.hall.query("file.several", tooMany), { code: "invalid_input" });
  });

  const lacking = () => Promise.reject(new GuildError("not_found", "No such thing.", { next: "" }));
  const lying = () => Promise.resolve({ contents: ["AAAA", "not base64"] });
  for (const [name, several] of Object.entries({ honest: undefined, lacking, lying })) {
    await test.step(`from a hall that is ${name}`, async () => {
      let singles = 0;
      const hall = {
        query: (...call) =>
          call[0] === "file.several" && several ? several() : t.hall.query(...call),
        file: (...call) => (singles++, t.hall.file(...call)),
      };
      const mirror = new Mirror(hall, agent.info.key, mission, []);
      await mirror.sync();
      const job = { posting: prepared.posting, read: mirror.read, readMany: mirror.readMany };
      await layOutInputs(job, dir.at(name), { allowGit: [] }, AbortSignal.any([]));
      const got = [...texts, ...large].map((_, n) => dir.text(`${name}/app/${n}`));
      assert.deepEqual(got, [...texts, ...large]);
      assert.equal(Deno.readLinkSync(dir.at(`${name}/app/link`)), "7");
      assert.equal(singles < 5, !several);
    });
  }
});
