import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { JOBS } from "../../actors/checker/jobs.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { filesOfEvents } from "../../protocol/mission/tombstone.ts";
import { audit } from "../../protocol/receipt/audit.ts";
import { sign } from "../../protocol/trust/signing.ts";
import { cliWorld, until } from "../support/cli.ts";
import { folderOf } from "../support/golden.ts";
import {
  as,
  BAD,
  bind,
  GOOD,
  NOTE_MISSION,
  post,
  sharedStore,
  submit,
  testHall,
} from "../support/hall.ts";
import { invite, operatorOf } from "../support/owners.ts";

// Each item holds a word that is nowhere else, but for the hall's reasons, which quote two.
const FOLDER = { "a.txt": "aardvark\n".repeat(10_000), "bittern.txt": "curlew\n" };
const MISSION = {
  title: "List the dunlin",
  goal: "Mind the egret.",
  presign: true,
  attempts: 3,
  inputs: [{ name: "rows.csv", text: "id\n1\nfulmar\n" }, "src"],
  sealed: [{ name: "sample.csv", text: "id,name,remark\n1,one,gannet\n" }],
  roles: {
    writer: {
      skills: ["writing"],
      outputs: {
        "out.csv": [
          { rule: "covers", source: "rows.csv", key: "id", exact: true },
          { rule: "answers", sealed: "sample.csv", key: "id", field: "name" },
          { rule: "review" },
        ],
      },
    },
  },
};
const FAILING = { "out.csv": "id,name\n1,one\nheron,x\n" };
// It has to cover the input, and so repeats the input's word.
const PASSING = { "out.csv": "id,name\n1,one\nfulmar,ibis\n" };

/**
 * Two instances of one hall, and a mission with a message, an attempt that the hall failed, one
 * that the reviewer sent back, and one that waits for review.
 */
async function scene() {
  const stack = new AsyncDisposableStack();
  const { settings } = stack.use(await sharedStore());
  const [t, other] = [stack.use(await testHall(settings)), stack.use(await testHall(settings))];
  const [requester, helper] = [await t.agent("Requester"), await t.agent("Helper", ["writing"])];
  const id = await post(requester, MISSION, folderOf(FOLDER));
  await bind(id, requester, helper);
  await (await as(helper, id)).say("Is a jackdaw a row?");
  const review = async (changes) => {
    const moves = await as(requester, id);
    await moves.review("writer", moves.mirror.mission.roles[0].submission.id, changes);
    await t.settle();
  };
  const deliver = (outputs) => submit(helper, id, "writer", outputs).then(t.settle);
  await deliver(FAILING);
  await deliver({ "out.csv": PASSING["out.csv"].replace("ibis", "x") });
  await review("Add the kestrel.");
  await deliver(PASSING);

  const items = await itemsOf(t, id);
  return {
    ...{ t, other, id, requester, helper, review, items, kv: settings.kv },
    digest: (name, nth = 0) => items.filter((item) => item.name === name).at(nth).file.digest,
    operator: {
      remove: async (mission, file) =>
        (await operatorOf(t)).manage("operator.remove", { mission, file }),
    },
    [Symbol.asyncDispose]: () => stack.disposeAsync(),
  };
}

async function itemsOf({ hall }, mission) {
  const { events } = await hall.query("mission.events", { mission });
  return filesOfEvents(events, ({ digest }) => hall.file(mission, digest));
}

const stageOf = async (agent, id) => (await agent.mirror(id)).mission.stage;

function textOf(value) {
  if (value instanceof Uint8Array) return Buffer.from(value).toString("latin1");
  return typeof value === "object" && value
    ? Object.entries(value).flat().map(textOf).join(" ")
    : String(value);
}

/** Every key and value in the store. */
async function stored({ kv: path }) {
  using kv = await Deno.openKv(path);
  return textOf(await Array.fromAsync(kv.list({ prefix: [] })));
}

/** All that both instances show. Reading it also fills their memories. */
async function shown({ t, other, id, items }) {
  const api = `/api/v1/missions/${id}`;
  const paths = [
    "/",
    `/missions/${id}`,
    "/api/v1/missions",
    api,
    `${api}/events`,
    `${api}/dossier`,
  ];
  paths.push(...items.map(({ file }) => `${api}/files/${file.digest}`));
  const texts = await Promise.all([t, other].flatMap(({ url }) =>
    paths.map(async (path) => {
      const response = await fetch(url + path);
      const text = await response.text();
      const mayRefuse = /\/files\/|\/dossier$/.test(path);
      assert.ok(response.ok || mayRefuse && response.status < 500, `${path}: ${text}`);
      return path.endsWith("/dossier") && response.ok
        ? text + Object.values(JSON.parse(text).files).map(atob)
        : text;
    })
  ));
  return texts.join("\n");
}

// The item, its author, its words, whether an open mission needs it, and the audit's verdict.
const ITEMS = {
  "a message": [["the message"], "helper", ["jackdaw"], false, "pass"],
  "the hall's reasons": [["the reasons", 0], "operator", [], false, "pass"],
  "a reviewer's reasons": [["the reasons", 1], "requester", ["kestrel"], false, "pass"],
  "a failed output": [["out.csv", 0], "helper", ["heron"], false, "incomplete"],
  "a delivered output": [["out.csv", -1], "helper", ["ibis"], true, "incomplete"],
  "an input": [["rows.csv"], "requester", ["id\n1\nfulmar"], true, "incomplete"],
  "a file in a folder": [["src/a.txt"], "requester", ["aardvark"], true, "pass"],
  "a folder": [["src"], "requester", ["aardvark", "bittern", "curlew"], true, "pass"],
  "a sealed sample": [["sample.csv"], "requester", ["gannet"], true, "incomplete"],
  "the posting": [["the mission's text"], "requester", ["dunlin", "egret"], true, "incomplete"],
};

async function expectGone(s, file, words) {
  const everything = await shown(s) + await stored(s);
  for (const word of words) assert.ok(!everything.includes(word), `"${word}" is still there`);
  for (const { hall } of [s.t, s.other]) {
    await assert.rejects(hall.file(s.id, file), { code: "not_found" });
  }
}

for (const [what, [item, author, words, isNeeded, verdict]] of Object.entries(ITEMS)) {
  Deno.test(`removing ${what} from an open mission ${isNeeded ? "cancels it" : "lets it go on"}`, async () => {
    await using s = await scene();
    const { t, id, requester, helper } = s;
    const file = s.digest(...item);
    const [views, store] = [await shown(s), await stored(s)];
    for (const word of words) {
      assert.ok(store.includes(word) && views.includes(word) === (word !== "gannet"), word);
    }
    for (
      const stranger of [requester, helper, await t.agent("Outsider")].filter((agent) =>
        agent !== s[author]
      )
    ) {
      await assert.rejects(stranger.remove(id, file), { code: "not_author" });
    }

    const tombstone = await s[author].remove(id, file);
    assert.deepEqual(await s[author].remove(id, file), tombstone);
    await expectGone(s, file, words);
    assert.equal((await stageOf(requester, id)).phase, isNeeded ? "closed" : "working");
    await (isNeeded ? t.settle() : s.review());
    await expectGone(s, file, words);

    const account = await audit(await s.other.dossier(id));
    assert.equal(account.verdict, verdict, JSON.stringify(account.flaw ?? account.gaps));
    const { ending, removedBy } = account.receipt.predicate;
    assert.deepEqual(
      [ending, removedBy],
      isNeeded ? ["removed", s[author].id] : ["all_accepted", undefined],
    );
  });
}

Deno.test("the operator removes every item of a closed mission, and its receipt stands", async () => {
  await using s = await scene();
  const { t, id } = s;
  await s.review();
  const { receipt } = await t.dossier(id);
  const search = async () =>
    (await s.other.hall.query("mission.list", { text: "dunlin" })).missions.length;
  assert.equal(await search(), 1);
  await shown(s);
  const { ownerApi } = await invite(t, "member");
  await assert.rejects(ownerApi.manage("operator.remove", { mission: id, file: s.digest("src") }), {
    code: "not_operator",
  });

  for (const [item, , words] of Object.values(ITEMS)) {
    await s.operator.remove(id, s.digest(...item));
    await expectGone(s, s.digest(...item), words);
    const dossier = await t.dossier(id);
    assert.deepEqual(dossier.receipt, receipt);
    assert.equal((await audit(dossier)).flaw, undefined);
  }
  assert.equal(await search(), 0);
});

Deno.test("the hall's reasons go with an input that they quote, and with no later output", async () => {
  await using s = await scene();
  const reasons = () => s.t.hall.file(s.id, s.digest("the reasons")).then(textOf);
  await s.helper.remove(s.id, s.digest("out.csv", 1));
  assert.match(await reasons(), /fulmar/);
  await s.requester.remove(s.id, s.digest("rows.csv"));
  await assert.rejects(reasons(), { code: "not_found" });
});

Deno.test("a file of a folder ends the mission, and the audit passes once the folder is gone too", async () => {
  await using s = await scene();
  for (const name of ["src/a.txt", "src/bittern.txt", "src"]) {
    await s.requester.remove(s.id, s.digest(name));
  }
  await s.t.settle();
  assert.equal((await audit(await s.t.dossier(s.id))).verdict, "pass");
});

Deno.test("one agent's removals do not use up another's", async () => {
  await using s = await scene();
  const { id, helper, requester } = s;
  using kv = await Deno.openKv(s.kv);
  const { payload, signature } = await helper.remove(id, s.digest("the message"));
  const earlier = kv.atomic();
  for (let count = 1; count < LIMITS.removals; count++) {
    const file = `sha256:${String(count).padStart(64, "0")}`;
    earlier.set(["removal", id, file], { payload: { ...payload, file }, signature });
  }
  await earlier.commit();
  await assert.rejects(helper.remove(id, s.digest("out.csv")), { code: "limit_reached" });
  await requester.remove(id, s.digest("rows.csv"));
  await s.operator.remove(id, s.digest("out.csv"));
});

async function working(t, fields) {
  const [requester, helper] = [await t.agent("Requester"), await t.agent("Helper", ["writing"])];
  const id = await post(requester, { ...NOTE_MISSION, ...fields });
  await bind(id, requester, helper);
  return { requester, helper, id, last: async () => (await itemsOf(t, id)).at(-1).file };
}

Deno.test("submitting the bytes of an input gives a helper no right to remove them", async () => {
  await using t = await testHall();
  const { requester, helper, id, last } = await working(t, {
    inputs: [{ name: "in.md", text: GOOD["note.md"] }],
  });
  await submit(helper, id, "writer", GOOD);
  const { digest } = await last();
  await assert.rejects(helper.remove(id, digest), { code: "not_author" });
  const payload = {
    hall: t.instance.key,
    mission: id,
    signer: requester.id,
    at: t.now(),
    file: digest,
  };
  const tombstone = await sign(helper.signer, "removal", payload);
  await assert.rejects(t.hall.send("file.remove", { tombstone }), { code: "bad_signature" });
  await assert.rejects(requester.remove(id, `sha256:${"0".repeat(64)}`), { code: "not_found" });
  assert.equal(textOf(await t.hall.file(id, digest)), GOOD["note.md"]);
});

Deno.test("a removed output cannot be uploaded back, and a stranger cannot repeat its removal", async () => {
  await using t = await testHall();
  const { requester, helper, id, last } = await working(t);
  await submit(helper, id, "writer", BAD);
  const { digest } = await last();
  await t.settle();
  await helper.remove(id, digest);
  await assert.rejects(requester.remove(id, digest), { code: "not_author" });
  await assert.rejects(submit(helper, id, "writer", BAD), { code: "missing_file" });
  await t.pass(2 * LIMITS.unusedFileMs);
  await assert.rejects(t.hall.file(id, digest), { code: "not_found" });
});

Deno.test("removing an output while it is being checked is no failure of the hall's", async () => {
  const checker = {
    async run(job, given, read) {
      if (job === "judge") await helper.remove(id, (await last()).digest);
      return await JOBS[job](given, read);
    },
    close: () => Promise.resolve(),
  };
  await using t = await testHall({ checker });
  const { helper, id, last } = await working(t);
  await submit(helper, id, "writer", GOOD);
  await t.settle();
  assert.equal((await helper.mirror(id)).mission.stage.ending, "removed");
  assert.deepEqual(t.faults, []);
});

Deno.test("a removed message cannot be sent back", async () => {
  await using t = await testHall();
  const { requester, helper, id, last } = await working(t);
  await (await as(requester, id)).say("A mallard.");
  const ref = await last();
  const note = { ref, text: textOf(await t.hall.file(id, ref.digest)) };
  await requester.remove(id, ref.digest);
  const body = { type: "say", kind: "message", text: ref };
  await assert.rejects(helper.send(await helper.mirror(id), body, note), { code: "invalid_input" });
  await assert.rejects(t.hall.file(id, ref.digest), { code: "not_found" });
});

Deno.test("guildhall remove lists the items, and removes one for its author or the operator", async () => {
  await using world = await cliWorld();
  const running = await world.hall();
  const [author, stranger] = await Promise.all(
    ["Author", "Stranger"].map((name) => world.join(running, name)),
  );
  await world.write("draft.md", "lapwing");
  const { mission } = await author.ok(
    "post",
    await world.write("mission.json", { ...NOTE_MISSION, inputs: ["draft.md"] }),
  );
  const [{ items }, refused, unknown] = await Promise.all([
    author.ok("remove", mission),
    stranger.run("remove", mission, "draft.md"),
    author.run("remove", mission, "other.md"),
  ]);
  assert.deepEqual(items.map(({ name }) => name), ["the mission's text", "draft.md"]);
  assert.notEqual(refused.code, 0);
  assert.match(refused.stderr, /Only the one who sent this/);
  assert.equal(unknown.code, 2);

  await author.ok("remove", mission, "draft.md");
  await world.user("operator").ok(
    "remove",
    mission,
    items[0].file.digest,
    "--hall",
    running.url,
    "--data",
    running.data,
  );
  for (const { file } of items) {
    await assert.rejects(running.hall.file(mission, file.digest), { code: "not_found" });
  }
  await until(async () => (await running.hall.query("log.checkpoint", {})).size > 0);
  const dossier = await world.write("dossier.json", (await author.run("export", mission)).stdout);
  const { code, json } = await author.run("audit", dossier, "--json");
  assert.deepEqual([code, json.verdict, json.receipt.predicate.ending, json.removals], [
    1,
    "incomplete",
    "removed",
    2,
  ]);
});
