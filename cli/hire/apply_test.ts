import assert from "node:assert/strict";
import { openReceipt, receiptDigestOf } from "../../protocol/receipt/receipt.ts";
import { hexOf } from "../../protocol/trust/digest.ts";
import { folderOf } from "../../tests/support/golden.ts";
import { bind, post, submit, testHall } from "../../tests/support/hall.ts";
import { scratch } from "../files/test_scratch.ts";
import { Home } from "../home/home.ts";
import { applyMission } from "./apply.ts";

const APP = { "m.py": "one\n", "n.py": "same\n" };
const edit = (from, to) => `--- a/m.py\n+++ b/m.py\n@@ -1 +1 @@\n-${from}\n+${to}\n`;
const role = (name, ...after) => ({
  skills: ["code"],
  after,
  outputs: { [name]: [{ rule: "patch" }] },
});
const under = (folder) =>
  Object.fromEntries(Object.entries(APP).map(([path, text]) => [`${folder}/${path}`, text]));

function commit(dir, files) {
  dir.put(files);
  dir.git("", "init", "-qb", "main");
  dir.git("", "add", "-A");
  dir.git("", "commit", "-qm", "More");
  return dir.git("", "rev-parse", "HEAD");
}

/** A completed mission whose roles deliver `patches`, as `[role, output, text]`. */
async function completed(t, dir, fields, patches) {
  const [requester, helper] = [await t.agent("Requester"), await t.agent("Helper", ["code"])];
  const mission = { title: "Change it", goal: "Count on.", presign: true, ...fields };
  const id = await post(requester, mission, folderOf(APP));
  await bind(id, requester, helper);
  const apply = (options, agent = requester) =>
    applyMission(agent, new Home(dir.at(".git/home")), id, { repo: dir.root, ...options });
  await assert.rejects(apply(), { code: "wrong_state" });
  for (const [name, output, text] of patches) {
    await submit(helper, id, name, { [output]: text }).then(t.settle);
  }
  return { id, apply, requester, helper };
}

Deno.test("stacked patches become one commit, in the folder that was the input", async () => {
  await using t = await testHall();
  await using dir = scratch();
  commit(dir, { ...under("packages/x"), ...under("packages/y"), "m.py": "one\n" });
  const roles = { second: role("2.patch", "first"), first: role("1.patch") };
  const { id, apply, requester, helper } = await completed(t, dir, { inputs: ["app"], roles }, [
    ["first", "1.patch", edit("one", "two")],
    ["second", "2.patch", edit("two", "three")],
  ]);
  await assert.rejects(apply(), /could be any of "packages\/x\/", "packages\/y\/"/);
  const impostor = { hall: requester.hall, info: { key: helper.id } };
  await assert.rejects(apply({}, impostor), { code: "bad_evidence" });

  const repo = dir.at("packages/y");
  const applied = await apply({ repo });
  const branch = `guild/${id}`;
  const patches = ["1.patch", "2.patch"];
  const tip = dir.git("", "rev-parse", branch);
  assert.deepEqual(applied, {
    mission: id,
    branch,
    made: true,
    commit: tip,
    patches,
    warnings: [],
  });
  assert.equal(dir.git("", "diff", "--name-only", "main", branch), "packages/y/m.py");
  assert.equal(dir.git("", "show", `${branch}:packages/y/m.py`), "three");
  assert.deepEqual(await apply({ repo }), { ...applied, made: false });

  const { receipt, log } = await t.dossier(id);
  const digest = receiptDigestOf(receipt);
  assert.equal(openReceipt(log.entry).subject.at(-1).digest.sha256, hexOf(digest));
  assert.equal(
    dir.git("", "log", "-1", "--format=%B", branch),
    `Change it\n\nCount on.\n\nGuildhall-Receipt: ${digest}`,
  );

  commit(dir, { "packages/x/n.py": "other\n" });
  assert.deepEqual((await apply({ branch: "by-content" })).warnings, []);
  const { warnings } = await apply({ branch: "x", repo: dir.at("packages/x") });
  assert.match(warnings.join(), /differs from the app that was checked, in "packages\/x\/n.py"/);
  commit(dir, { "packages/y/m.py": "moved on\n" });
  await assert.rejects(apply({ branch: "late", repo }), /does not apply/);
});

Deno.test("a single file is patched where the repository has it", async () => {
  await using t = await testHall();
  await using dir = scratch();
  commit(dir, under("src"));
  const outputs = { "1.patch": [{ rule: "patch", target: "m.py" }] };
  const fields = {
    inputs: [{ name: "m.py", text: "one\n" }],
    roles: { only: { skills: ["code"], outputs } },
  };
  const patch = edit("one", "two").replaceAll("/m.py", "/some/where/m.py");
  const { apply } = await completed(t, dir, fields, [["only", "1.patch", patch]]);
  assert.equal(dir.git("", "show", `${(await apply()).branch}:src/m.py`), "two");
});

Deno.test("a git input's patch goes on its commit, or on HEAD where that is missing", async () => {
  await using t = await testHall();
  await using dir = scratch();
  await using other = scratch();
  const base = commit(dir, APP);
  commit(dir, { "later.py": "" });
  const head = commit(other, { ...APP, "own.py": "" });
  const inputs = [{ name: "app", git: "https://example.com/app.git", commit: base }];
  const { apply } = await completed(t, dir, { inputs, roles: { only: role("1.patch") } }, [
    ["only", "1.patch", edit("one", "two")],
  ]);
  assert.equal(dir.git("", "rev-parse", `${(await apply()).branch}~`), base);
  const { branch, warnings } = await apply({ repo: other.root });
  assert.equal(other.git("", "rev-parse", `${branch}~`), head);
  assert.match(warnings.join(), /so the base is HEAD/);
});
