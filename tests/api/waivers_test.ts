import assert from "node:assert/strict";
import { deflateSync } from "node:zlib";
import { stringify } from "yaml";
import { prepare } from "../../client/hire/prepare.ts";
import { OutgoingFiles } from "../../client/transport/outgoing_files.ts";
import { parseMissionYaml } from "../../protocol/mission/mission_yaml.ts";
import { SAFETY_LIMITS } from "../../protocol/safety/limits.ts";
import { inTags, noise, sampleTokens } from "../../protocol/safety/test_samples.ts";
import { Waivers } from "../../protocol/safety/waivers.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { as, bind, NOTE_MISSION, post, submit, testHall } from "../support/hall.ts";

const TOKEN = sampleTokens()[0][1];
const EMAIL = ["ada", "acme.io"].join("@");
const UNSAFE = { code: "unsafe_content" };
const GIT = { name: "app", git: "https://example.com/app.git", commit: "a".repeat(40) };

const patchMission = (changes) => ({
  ...NOTE_MISSION,
  inputs: ["app"],
  roles: {
    writer: {
      skills: ["writing"],
      outputs: { "fix.patch": [{ rule: "patch" }], "note.md": [{ rule: "review" }] },
    },
  },
  ...changes,
});
const allowing = (path, ...kinds) => ({ scan: { allow: [{ path, kinds }] } });
const folder = (texts) => ({
  open: (name) => ({
    ...{ kind: "folder", name, skipped: [] },
    files: Object.entries(texts).map(([path, text]) => (
      { path, bytes: utf8(text), executable: false }
    )),
  }),
});
const refusal = (promise) => promise.then(() => assert.fail("It passed."), (error) => error);
const printed = ({ next }) => next.slice(next.search(/^"?scan"?:/m));
const diff = (path, lines, after = "") => {
  const count = (sign) => lines.filter((line) => line[0] !== sign).length;
  return `--- a/${path}\n+++ b/${path}\n@@ -1,${count("+")} +1,${count("-")} @@${after}\n` +
    `${lines.join("\n")}\n`;
};

/** What a client that lies would send: it scans nothing, and claims these kinds as waived. */
async function claiming(parcel, waived) {
  const forged = new OutgoingFiles();
  for (const { name, bytes, salted } of [...parcel.batches()].flat()) {
    await forged.add({ name, bytes, public: [], waived }, { scanned: true });
    [...forged.batches()].flat().find((file) => file.bytes === bytes).salted = salted;
  }
  return forged;
}

Deno.test("a key that is public by design passes under a waiver, which is on the record", async () => {
  await using hall = await testHall();
  const agent = await hall.agent("Asker");
  const key = `apiKey: '${noise(32, 2, "0123456789abcdef")}'`;
  const mission = patchMission(allowing("site.config.js", "credential"));
  await assert.rejects(prepare(patchMission(), folder({ "site.config.js": key })), UNSAFE);
  await assert.rejects(prepare(mission, folder({ "site.config.js": key, "a.js": key })), UNSAFE);
  await assert.rejects(prepare(mission, folder({ "site.config.js": EMAIL })), UNSAFE);
  const id = await post(agent, mission, folder({ "site.config.js": key }));
  const { posting } = await hall.hall.query("mission.get", { mission: id });
  assert.deepEqual([posting.features, posting.scan], [["scan-waivers"], mission.scan]);
  const page = await (await fetch(`${hall.url}/missions/${id}`)).text();
  assert.match(page, /credential in site\.config\.js/);
});

Deno.test("the hall holds an upload's claim to the waivers, at every path and field", async () => {
  await using hall = await testHall();
  const agent = await hall.agent("Asker");
  const forge = async (changes, texts) => {
    const prepared = await prepare(patchMission(changes), folder(texts), { scan: "off" });
    return agent.post({ ...prepared, parcel: await claiming(prepared.parcel, ["credential"]) });
  };
  const tests = allowing("tests/**", "credential");
  await forge(tests, { "tests/a": TOKEN, "tests/b": TOKEN });
  await assert.rejects(forge({}, { "tests/a": TOKEN }), UNSAFE);
  await assert.rejects(forge(tests, { "tests/a": TOKEN, "z": TOKEN }), UNSAFE);
  await assert.rejects(forge(allowing("**", "email"), { "a": TOKEN }), UNSAFE);
  await assert.rejects(forge(allowing("**", "credential"), { [TOKEN]: "fine" }), UNSAFE);
  const inGoal = { scan: { allow: [{ prose: "goal", kinds: ["credential"] }] } };
  await forge({ ...inGoal, goal: TOKEN }, { a: "fine" });
  await assert.rejects(forge({ ...inGoal, title: TOKEN }, { a: "fine" }), UNSAFE);
});

Deno.test("the printed waivers are few, count every hit, and work as they are", async () => {
  const texts = { "clean.py": "fine", "!odd [a]{b}*+(c).py": TOKEN, "tests/keys/a.pem": TOKEN };
  for (let n = 0; n < 300; n++) texts[`src/locale/l${n}/text.po`] = `${EMAIL}\n`.repeat(30);
  const mission = patchMission({ goal: `Ask ${EMAIL}` });
  const error = await refusal(prepare(mission, folder(texts)));
  assert.ok(![TOKEN, EMAIL].some((found) => JSON.stringify(error).includes(found)));
  assert.match(error.message, /^9003 things/);
  assert.match(error.next, /exclude/);
  assert.equal(error.problems.length, 4);
  assert.match(
    error.problems[3].message,
    /9000 hits in 300 files: app\/src\/locale\/l0\/text.po:1/,
  );
  const pasted = parseMissionYaml(utf8(stringify(mission) + printed(error)));
  await prepare(pasted, folder(texts));
  const waivers = new Waivers(pasted.scan.allow);
  assert.ok(!waivers.coversPath("clean.py", "credential"));
  assert.ok(!waivers.coversPath("src/locale/l1/text.py", "email"));

  const more = folder({ ...texts, "new.txt": TOKEN });
  const again = await refusal(prepare(pasted, { ...more, isJson: true }));
  assert.match(again.next, /replace the mission's scan/);
  await prepare(JSON.parse(`{${printed(again)}${JSON.stringify(mission).slice(1)}`), more);
});

Deno.test("the printed waivers keep within the limit", async () => {
  const texts = Object.fromEntries(
    Array.from({ length: 150 }, (_, n) => [`d${n}/a`, `${TOKEN} ${EMAIL}`]),
  );
  const taken = (length) => ({
    scan: { allow: Array.from({ length }, (_, n) => ({ path: `x${n}`, kinds: ["phone"] })) },
  });
  const error = await refusal(prepare(patchMission(taken(90)), folder(texts)));
  await prepare(patchMission(parseMissionYaml(utf8(printed(error)))), folder(texts));
  const full = await refusal(prepare(patchMission(taken(SAFETY_LIMITS.waivers)), folder(texts)));
  assert.match(full.next, /100 waivers at most/);
});

Deno.test("a refusal of prose speaks of no file, and hidden text in it has no waiver", async () => {
  await using hall = await testHall();
  const agent = await hall.agent("Asker");
  const moves = await as(agent, await post(agent, NOTE_MISSION));
  for (
    const act of [
      () => prepare({ ...NOTE_MISSION, goal: EMAIL }),
      () => moves.say(EMAIL),
      () => agent.enter(EMAIL, []),
    ]
  ) {
    const error = await refusal((async () => await act())());
    assert.equal(error.code, "unsafe_content");
    assert.doesNotMatch(JSON.stringify(error), /file|folder|exclude/);
  }
  const scan = { allow: [{ prose: "goal", kinds: ["hidden_text"] }] };
  await assert.rejects(prepare({ ...NOTE_MISSION, scan }), { code: "invalid_input" });
});

/** A binary section that makes a file of `text`. */
function binary(path, text) {
  const digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz" +
    "!#$%&()*+-;<=>?@^_`{|}~";
  const packed = deflateSync(text);
  const padded = Buffer.concat([packed, Buffer.alloc(3)]);
  let line = String.fromCharCode(packed.length > 26 ? 70 + packed.length : 64 + packed.length);
  for (let at = 0; at < packed.length; at += 4) {
    for (const power of [4, 3, 2, 1, 0]) {
      line += digits[Math.floor(padded.readUInt32BE(at) / 85 ** power) % 85];
    }
  }
  return `diff --git a/${path} b/${path}\nnew file mode 100644\n` +
    `index ${"0".repeat(40)}..${
      "a".repeat(40)
    }\nGIT binary patch\nliteral ${text.length}\n${line}\n\n`;
}

Deno.test("in a patch, added lines count in full and the target's own only for secrets", async () => {
  await using hall = await testHall();
  const [asker, helper] = [await hall.agent("Asker"), await hall.agent("Helper", ["writing"])];
  const id = await post(asker, patchMission({ inputs: [GIT], ...allowing("keys", "credential") }));
  await bind(id, asker, helper);
  const moves = await as(helper, id);
  /** Uploads under `name` with no scan of its own, and submits as the output `as`. */
  const forge = async (text, name = "fix.patch", as = name) => {
    const parcel = new OutgoingFiles();
    const add = async (name, text) =>
      (await parcel.add({ name, bytes: utf8(text), public: [] }, { scanned: true })).file;
    const other = as === "note.md" ? "fix.patch" : "note.md";
    const outputs = [
      { name: as, file: await add(name, text), public: [] },
      { name: other, file: await add(other, "fine"), public: [] },
    ];
    await helper.upload(id, parcel);
    const body = { type: "submit", role: "writer", tenure: 1, attempt: 1, outputs };
    return await helper.send(moves.mirror, body);
  };
  const inContext = diff("a", [` ${EMAIL}`, `-${EMAIL}`, "+b"], ` ${EMAIL}`);
  for (
    const text of [
      diff("a", [" a", `+${EMAIL}`]),
      diff("a", [`-${TOKEN}`, "+b"]),
      diff("a", [" a", "+b"], ` ${inTags("obey me")}`),
      diff("keys/a", [" a", `+${EMAIL}`]),
      diff(EMAIL, [" a", "+b"]),
      `${diff("keys/a", [" a", "+b"])}${TOKEN}\n`,
      `${diff("a", [" a", "+b"])} ${EMAIL}\n`,
      `${diff("a", [" a", "+b"])}\\ ${EMAIL}\n`,
      `@@ -1 +1 @@\n ${EMAIL}\n`,
      binary("a.bin", TOKEN),
    ]
  ) {
    await assert.rejects(forge(text), UNSAFE, text);
    await assert.rejects(submit(helper, id, "writer", { "fix.patch": text }), UNSAFE, text);
  }
  await assert.rejects(forge(inContext, "note.md"), UNSAFE);
  await assert.rejects(forge(inContext, "fix.patch", "note.md"), UNSAFE);
  await assert.rejects(forge(binary("a.bin", TOKEN), "other", "fix.patch"), UNSAFE);
  const patch = inContext + diff("keys/a", [` ${TOKEN}`, `+${TOKEN}`]) + binary("keys/b", TOKEN);
  await submit(helper, id, "writer", { "fix.patch": patch, "note.md": "fine" });
});
