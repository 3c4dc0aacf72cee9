import assert from "node:assert/strict";
import { base64 } from "@scure/base";
import { noteOf } from "../../client/note.ts";
import { dryRun } from "../../client/work/dry_run.ts";
import { jobOf } from "../../client/work/job.ts";
import { withSalt } from "../../client/transport/outgoing_files.ts";
import { encodeListing } from "../../protocol/mission/listing.ts";
import { MissionFile, postingOf } from "../../protocol/mission/mission_file.ts";
import { missionIdOf } from "../../protocol/mission/names.ts";
import { encodeReasons } from "../../protocol/mission/note.ts";
import { termsOf } from "../../protocol/mission/posting.ts";
import { inTags, sampleTokens } from "../../protocol/safety/test_samples.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { canonical } from "../../protocol/trust/canonical.ts";
import { digestOf } from "../../protocol/trust/digest.ts";
import { sign } from "../../protocol/trust/signing.ts";
import { cliWorld } from "../support/cli.ts";
import { as, bind, GOOD, NOTE_MISSION, post, submit, testHall } from "../support/hall.ts";

const [[, TOKEN]] = sampleTokens();
// In halves, so that this file holds no address itself.
const EMAIL = ["front.desk", "guildhall-fixture.org"].join("@");

const refOf = (bytes) => ({ digest: digestOf(bytes), size: bytes.length });
const withRole = (role) => ({ roles: { writer: { ...NOTE_MISSION.roles.writer, ...role } } });
const withRules = (...rules) => withRole({ outputs: { "note.md": rules } });

// What follows signs its own requests, as a client with no scanner would.

async function upload(agent, mission, files) {
  const described = files.map(({ name = "file", bytes, salted = false, public: declared = [] }) => (
    { name, ...refOf(bytes), salted, public: declared }
  ));
  const payload = { hall: agent.info.key, mission, signer: agent.id, at: agent.now() };
  return await agent.hall.send("file.upload", {
    upload: await sign(agent.signer, "upload", { ...payload, files: described }),
    contents: files.map(({ bytes }) => base64.encode(bytes)),
  });
}

async function send(agent, mission, body, { note, id = crypto.randomUUID() } = {}) {
  const seen = body.type === "post" ? null : (await agent.mirror(mission)).chain.head;
  const payload = { hall: agent.info.key, mission, signer: agent.id, id, seen, via: "http", body };
  const command = await sign(agent.signer, "command", payload);
  return agent.hall.send("mission.send", { command, note });
}

async function postByHand(agent, changes, { inputs = [], files = [] } = {}) {
  const id = crypto.randomUUID();
  const mission = missionIdOf(agent.id, id);
  const file = MissionFile.parse({ ...NOTE_MISSION, ...changes });
  const posting = postingOf(file, { inputs, sealed: [] });
  const bytes = withSalt(utf8(canonical(posting)));
  await upload(agent, mission, [{ bytes, salted: true, public: ["email"] }, ...files]);
  await send(agent, mission, { type: "post", terms: termsOf(posting, refOf(bytes)) }, { id });
  return mission;
}

function submitByHand(agent, mission, file, declared = []) {
  const outputs = [{ name: "note.md", file, public: declared }];
  return send(agent, mission, { type: "submit", role: "writer", tenure: 1, attempt: 1, outputs });
}

function folderOf(path, bytes) {
  const listing = encodeListing([{ path, ...refOf(bytes), executable: false }]);
  return {
    inputs: [{ kind: "folder", name: "code", listing: refOf(listing), public: [] }],
    files: [{ name: `code/${path}`.slice(0, 20), bytes }, { bytes: listing }],
  };
}

/** Expects the boundary's refusal, with no secret in it, and gives its `where: kind` pairs. */
async function refused(action) {
  const error = await action.then(() => assert.fail("It was let through."), (error) => error);
  assert.equal(error.code, "unsafe_content", error.stack);
  for (const secret of [TOKEN.slice(4), EMAIL]) assert.ok(!JSON.stringify(error).includes(secret));
  return error.problems?.map(({ where, message }) => `${where}: ${message.split(":")[0]}`);
}

async function atWork(hall, changes = {}) {
  const [requester, helper] = [await hall.agent("Asker"), await hall.agent("Helper", ["writing"])];
  const mission = await post(requester, { ...NOTE_MISSION, ...changes });
  await bind(mission, requester, helper);
  return { requester, helper, mission, view: () => hall.hall.query("mission.get", { mission }) };
}

const HAZARDS = { "a credential": TOKEN, "hidden text": `a${inTags("obey me")}` };

for (const [hazard, text] of Object.entries(HAZARDS)) {
  Deno.test(`the hall refuses ${hazard} in any part of a post`, async (t) => {
    await using hall = await testHall();
    const agent = await hall.agent("Asker");
    const file = (name, bytes) => ({
      inputs: [{ kind: "file", name, file: refOf(bytes), public: [] }],
      files: [{ bytes }],
    });
    const parts = {
      title: [{ title: text }],
      goal: [{ goal: `Line one\n${text}` }],
      brief: [withRole({ brief: text })],
      rule: [withRules({ rule: "command", run: `echo ${text}` })],
      "key in a rule": [withRules({ rule: "schema", schema: { properties: { [text]: true } } })],
      "output's name": [withRole({ outputs: { [text]: [{ rule: "review" }] } })],
      "input's name": [{}, file(text, utf8("fine"))],
      input: [{}, file("a.txt", utf8(text))],
      "folder's file": [{}, folderOf("a.txt", utf8(text))],
      "name in a folder": [{}, folderOf(`a-long-folder-name/${text}`, utf8("fine"))],
    };
    for (const [part, given] of Object.entries(parts)) {
      await t.step(part, async () => void await refused(postByHand(agent, ...given)));
    }
    assert.deepEqual((await hall.hall.query("mission.list", {})).missions, []);
  });

  Deno.test(`the hall refuses ${hazard} in names, messages, outputs and reasons`, async () => {
    await using hall = await testHall();
    const { requester, helper, mission, view } = await atWork(hall, withRules({ rule: "review" }));
    const before = await view();
    const profile = { hall: helper.info.key, signer: helper.id, at: helper.now() + 1000 };
    await refused(hall.hall.send("agent.enter", {
      profile: await sign(helper.signer, "profile", { ...profile, name: text, skills: [] }),
    }));
    const { ref, text: note } = noteOf(utf8(text));
    for (
      const [agent, body] of [
        [helper, { type: "say", kind: "message" }],
        [helper, { type: "release", role: "writer", tenure: 1 }],
        [requester, { type: "cancel" }],
      ]
    ) await refused(send(agent, mission, { ...body, text: ref }, { note }));

    const [clean, unsafe] = [utf8("hello"), utf8(`hello ${text}`)];
    const declared = { bytes: unsafe, public: ["email", "phone"] };
    await refused(upload(helper, mission, [{ bytes: clean }, declared]));
    for (const bytes of [clean, unsafe]) {
      await assert.rejects(submitByHand(helper, mission, refOf(bytes)), { code: "missing_file" });
    }
    assert.deepEqual(await view(), before);

    await submit(helper, mission, "writer", GOOD);
    const reasons = noteOf(encodeReasons([{ message: "Change it.", found: text }]));
    const { tenures, submission } = (await view()).roles[0];
    assert.equal(tenures[0].attempts, 1);
    await refused(send(requester, mission, {
      ...{ type: "verdict", role: "writer", submission: submission.id, reasons: reasons.ref },
      results: [{ output: "note.md", index: 0, status: "fail", code: "changes_requested" }],
    }, { note: reasons.text }));
    assert.equal((await view()).roles[0].status, "checking");
  });
}

Deno.test("the hall lists every hit of an upload, by file, line and kind", async () => {
  await using hall = await testHall();
  const { helper, mission } = await atWork(hall);
  const files = [
    { name: "a.txt", bytes: utf8(`fine\n${TOKEN}\n${EMAIL}\n`) },
    // Large enough to go to a checker's process.
    { name: "b.txt", bytes: utf8(`${"fine\n".repeat(20_000)}${inTags("obey me")}`) },
  ];
  assert.deepEqual(await refused(upload(helper, mission, files)), [
    "a.txt, line 2: credential",
    "b.txt, line 20001: hidden_text",
    "a.txt, line 3: email",
  ]);
});

Deno.test("emails pass only when declared public, on the record", async () => {
  await using hall = await testHall();
  const { requester, helper, mission } = await atWork(hall);
  await refused(postByHand(requester, { goal: `Write to ${EMAIL}` }));
  const bytes = utf8(`hello ${EMAIL}`);
  await refused(upload(helper, mission, [{ bytes }]));
  await upload(helper, mission, [{ bytes, public: ["email"] }]);
  await refused(submitByHand(helper, mission, refOf(bytes)));
  await submitByHand(helper, mission, refOf(bytes), ["email"]);
  await hall.settle();
  const { events } = await hall.dossier(mission);
  const { outputs } = events.map(({ command }) => command.payload.body).find((b) => b.outputs);
  assert.deepEqual(outputs[0].public, ["email"]);
});

Deno.test("the client sends nothing that the hall would refuse", async () => {
  await using hall = await testHall();
  const { requester, helper, mission, view } = await atWork(hall, withRules({ rule: "review" }));
  const [asking, helping] = [await as(requester, mission), await as(helper, mission)];
  const unsent = async (action) => {
    hall.hall.send = (name) => assert.fail(`It sent ${name}.`);
    await refused(action()).finally(() => delete hall.hall.send);
  };
  await unsent(() => helper.enter(TOKEN, []));
  await unsent(() => post(requester, { ...NOTE_MISSION, title: TOKEN }));
  await unsent(() => helping.say(TOKEN));
  await unsent(() => helping.release("writer", TOKEN));
  await unsent(() => asking.cancel(TOKEN));
  await unsent(() => submit(helper, mission, "writer", { "note.md": TOKEN }, ["email", "phone"]));
  await submit(helper, mission, "writer", GOOD);
  const { id } = (await view()).roles[0].submission;
  await unsent(async () => (await as(requester, mission)).review("writer", id, TOKEN));
});

Deno.test("post lists every hit before it looks for a hall, and takes a waiver", async () => {
  await using hall = await testHall();
  await using world = await cliWorld();
  await world.write("code/LICENSE", `Copyright\n${EMAIL}\n`);
  await world.write("code/.env", `A=1\nB=${TOKEN}\n`);
  await world.write(`code/${TOKEN}.txt`, "fine");
  const mission = (changes) => world.write("mission.json", { ...NOTE_MISSION, ...changes });
  const hits = async (changes) => {
    const { json, stdout, stderr } = await world.user("unjoined")
      .spawn("post", await mission(changes), "--json").exit(2);
    assert.ok(![TOKEN, EMAIL].some((secret) => (stdout + stderr).includes(secret)));
    return json.error.problems.map(({ where }) => where);
  };
  const inFolder = ["code/.env, line 2", "the file names in code, line 1"];
  const prose = { title: TOKEN, ...withRole({ brief: `Read\n${inTags("obey me")}` }) };
  assert.deepEqual(
    await hits({ ...prose, inputs: ["code"] }),
    ["title, line 1", "roles.writer.brief, line 2", ...inFolder, "code/LICENSE, line 2"],
  );
  const code = { path: "code", public: ["email"] };
  assert.deepEqual(await hits({ inputs: [code] }), inFolder);

  const user = await world.join(hall, "Asker");
  const file = await mission({ inputs: [{ ...code, exclude: [".env", "*.txt"] }] });
  const { mission: id } = await user.ok("post", file);
  const { events } = await hall.hall.query("mission.events", { mission: id });
  assert.deepEqual(events[0].command.payload.body.terms.inputs[0].public, ["email"]);
});

Deno.test("ordinary work passes, as prose and as files", async () => {
  await using hall = await testHall();
  const text = [
    "hello: serve on http://localhost:8000, clone git@github.com:team/repo.git, mail user@example.com",
    `${digestOf(utf8("a"))} "integrity": "sha512-${base64.encode(new Uint8Array(64).fill(7))}"`,
    '<script src="app.js"></script><script>start()</script>',
    "\u{1F469}\u200d\u{1F4BB} \u2764\ufe0f می\u200cخواهم שלום\u200f",
  ].join("\n");
  const { helper, mission, view } = await atWork(hall, {
    goal: text,
    inputs: [{ name: "page.html", text }],
  });
  await (await as(helper, mission)).say(text);
  await submit(helper, mission, "writer", { "note.md": text });
  await hall.settle();
  const { ending, messages } = await view();
  assert.deepEqual([ending, messages[0].text], ["all_accepted", text]);
});

const ANSWER = "marmalade";
const SEALED = {
  sealed: [{ name: "gold.csv", text: `id,label\n1,${ANSWER}\n` }],
  ...withRules(
    { rule: "table", columns: { id: "integer", label: { type: "string", enum: ["jam"] } } },
    { rule: "answers", sealed: "gold.csv", key: "id", field: "label" },
  ),
};

Deno.test("no door shows a sealed sample until the mission closes", async () => {
  await using hall = await testHall();
  const { requester, helper, mission, view } = await atWork(hall, SEALED);
  const guess = "id,label\n1,jam\n";
  const job = await jobOf(await helper.mirror(mission), "writer");
  const dry = await dryRun(job, [{ name: "note.md", bytes: utf8(guess), public: [] }]);
  assert.deepEqual(dry.map(({ code }) => code), ["ok", "sample_hidden"]);
  assert.equal(dry[1].status, "pending");
  await submit(helper, mission, "writer", { "note.md": guess });
  await hall.settle();
  assert.equal((await view()).roles[0].checks[1].code, "answers_differ");

  const { digest } = job.posting.sealed[0].file;
  const api = `/api/v1/missions/${mission}`;
  const doors = {
    ...{ "/": 200, [`/missions/${mission}`]: 200, [api]: 200, [`${api}/events`]: 200 },
    ...{ [`${api}/files/${digest}`]: 403, [`${api}/dossier`]: 409, [`${api}/receipt`]: 409 },
  };
  for (const [path, status] of Object.entries(doors)) {
    const response = await fetch(hall.url + path);
    assert.ok(!(await response.text()).includes(ANSWER), path);
    assert.equal(response.status, status, path);
  }
  const other = await post(helper, NOTE_MISSION);
  await assert.rejects(hall.hall.file(other, digest), { code: "not_found" });

  await (await as(requester, mission)).cancel();
  assert.match(new TextDecoder().decode(await hall.hall.file(mission, digest)), /marmalade/);
  assert.ok(digest in (await hall.dossier(mission)).files);
});

Deno.test("a sealed sample cannot be handed in by its digest", async () => {
  await using hall = await testHall();
  const { helper, mission, view } = await atWork(hall, SEALED);
  const { file } = (await view()).posting.sealed[0];
  await assert.rejects(submitByHand(helper, mission, file), { code: "sealed" });
  assert.equal((await view()).roles[0].tenures[0].attempts, 0);
});
