import assert from "node:assert/strict";
import { publishedLines } from "../../cli/output/published_text.ts";
import { saveGitForms } from "../../cli/output/save_outputs.ts";
import { prepare } from "../../client/hire/prepare.ts";
import { OutgoingFiles } from "../../client/transport/outgoing_files.ts";
import { dryRun } from "../../client/work/dry_run.ts";
import { earlierPatches } from "../../protocol/mission/patch_stack.ts";
import { audit } from "../../protocol/receipt/audit.ts";
import { fromUtf8, utf8 } from "../../protocol/text/decode.ts";
import { digestOf } from "../../protocol/trust/digest.ts";
import { folderOf } from "../support/golden.ts";
import { as, bind, post, submit, testHall } from "../support/hall.ts";
import { operatorOf } from "../support/owners.ts";

const APP = folderOf({ "m.py": "one\n" });
const PATCH = [{ rule: "patch" }];
const edit = (from, to) => `--- a/m.py\n+++ b/m.py\n@@ -1 +1 @@\n-${from}\n+${to}\n`;
const role = (outputs, ...after) => ({ skills: ["code"], after, outputs });
const mission = (roles, more) => (
  { title: "Change it", goal: "Change it.", presign: true, inputs: ["app"], roles, ...more }
);
const first = role({ "1.patch": PATCH });
const STACK = { first, second: role({ "2.patch": PATCH }, "first") };

async function scene(t, roles, more) {
  const [requester, helper] = [await t.agent("Requester"), await t.agent("Helper", ["code"])];
  const id = await post(requester, mission(roles, more), APP);
  await bind(id, requester, helper);
  /** Submits, and gives the role as the hall has judged it. */
  const deliver = async (name, outputs) => {
    await submit(helper, id, name, outputs).then(t.settle);
    return (await helper.mirror(id)).mission.roles.find(({ terms }) => terms.name === name);
  };
  return { id, helper, deliver };
}

async function check(data, outputs) {
  const { posting, parcel } = await prepare(data, APP);
  const files = Object.entries(outputs).map(([name, text]) => ({
    name,
    bytes: utf8(text),
    public: [],
  }));
  const results = await dryRun({ posting, read: parcel.read, delivered: new Map() }, files);
  return results.map(({ code }) => code);
}

Deno.test("a mission needs version 2 only where stacking or a diff's quotes change its meaning", async () => {
  const quoting = (source) => ({ "q.json": [{ rule: "quotes", source, field: "q" }] });
  const features = async (roles, more) => (await prepare(mission(roles, more), APP)).terms.features;
  const command = role({ "n.md": [{ rule: "command", run: "true" }] }, "first");
  assert.deepEqual(await features(STACK), ["stacked-patches"]);
  assert.deepEqual(await features({ first, command }), ["stacked-patches"]);
  assert.deepEqual(await features({ first, b: role(quoting("1.patch"), "first") }), [
    "diff-quotes",
  ]);
  assert.equal(await features(STACK, { rulesVersion: 1 }), undefined);
  assert.equal(await features({ first, b: role({ "2.patch": PATCH }) }), undefined);
  assert.equal(await features({ first, b: role(quoting("app"), "first") }), undefined);
  assert.match(
    publishedLines(await prepare(mission(STACK), APP)).at(-1),
    /needs rules version 2 \(stacked-patches\), so helpers of the first release will not see it/,
  );
});

Deno.test("patches apply in the order of after, and rival patches are refused at posting", async () => {
  const last = role({ "3.patch": PATCH }, "second");
  const { posting } = await prepare(mission({ last, second: STACK.second, first }), APP);
  const order = earlierPatches(posting, posting.roles[0]).map(({ output }) => output);
  assert.deepEqual(order, ["1.patch", "2.patch"]);
  const rivals = {
    first,
    second: role({ "2.patch": PATCH }),
    last: { ...last, after: ["first", "second"] },
  };
  await assert.rejects(
    prepare(mission(rivals, { rulesVersion: 2 }), APP),
    ({ problems }) => /put second after first/.test(problems[0].message),
  );
  assert.equal((await prepare(mission(rivals), APP)).terms.rulesVersion, 1);
});

Deno.test("a dry run stacks the patches that it is given, and waits for one that it is not", async () => {
  const both = { "1.patch": edit("one", "two").trimEnd(), "2.patch": edit("two", "three") };
  assert.deepEqual(await check(mission(STACK), both), ["ok", "ok"]);
  assert.deepEqual(await check(mission(STACK, { rulesVersion: 1 }), both), [
    "ok",
    "does_not_apply",
  ]);
  assert.deepEqual(await check(mission(STACK), { "2.patch": both["2.patch"] }), ["target_awaited"]);
});

Deno.test("the hall and the audit judge a patch on top of the earlier one", async () => {
  await using t = await testHall();
  const { id, deliver } = await scene(t, STACK);
  const { submission } = await deliver("first", { "1.patch": edit("one", "two") });
  const stale = await deliver("second", { "2.patch": edit("one", "three") });
  assert.equal(stale.submission.results[0].code, "does_not_apply");
  assert.equal(
    (await deliver("second", { "2.patch": edit("two", "three") })).state.status,
    "accepted",
  );
  assert.equal((await audit(await t.dossier(id))).verdict, "pass");

  const file = submission.outputs[0].file.digest;
  await (await operatorOf(t)).manage("operator.remove", { mission: id, file });
  const report = await audit(await t.dossier(id));
  assert.equal(report.verdict, "incomplete");
  assert.match(JSON.stringify(report), /patch rule of 2.patch rests on a file that was removed/);
});

Deno.test("submit sends a patch in git's form, unless a digest pins it", async () => {
  await using t = await testHall();
  const saved = edit("one", "two").replaceAll("\n", "\r\n");
  const pinned = [...PATCH, {
    rule: "digest",
    sha256: digestOf(utf8(saved)).slice("sha256:".length),
  }];
  const { id, helper, deliver } = await scene(t, {
    first: role({ "1.patch": PATCH, "2.patch": pinned }),
  });
  const { state, submission } = await deliver("first", { "1.patch": saved, "2.patch": saved });
  const { read } = await helper.mirror(id);
  const sent = await Promise.all(submission.outputs.map(({ file }) => read(file).then(fromUtf8)));
  assert.deepEqual(sent, [edit("one", "two"), saved]);
  assert.equal(state.status, "accepted");
});

Deno.test("a patch that an older client sent as it was is saved with a copy in git's form", async () => {
  await using t = await testHall();
  const { id, helper } = await scene(t, { first });
  const { mirror } = await as(helper, id);
  const parcel = new OutgoingFiles();
  const { file } = await parcel.add({
    name: "1.patch",
    bytes: utf8(edit("one", "two").trimEnd()),
    public: [],
  });
  await helper.upload(id, parcel);
  const outputs = [{ name: "1.patch", file, public: [] }];
  await helper.send(mirror, { type: "submit", role: "first", tenure: 1, attempt: 1, outputs });
  await t.settle();
  const [held] = (await mirror.sync()).roles;
  assert.equal(held.state.status, "accepted");
  const folder = await Deno.makeTempDir();
  try {
    const [line] = await saveGitForms(mirror, held, folder);
    assert.match(line, /^1.patch is saved as delivered.*1\.git\.patch$/);
    assert.equal(await Deno.readTextFile(`${folder}/1.git.patch`), edit("one", "two"));
  } finally {
    await Deno.remove(folder, { recursive: true });
  }
});
