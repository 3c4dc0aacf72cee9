import assert from "node:assert/strict";
import { OwnHall } from "../../cli/hire/own_hall.ts";
import { Home } from "../../cli/home/home.ts";
import { postOnce } from "../../client/hire/batch.ts";
import { prepare } from "../../client/hire/prepare.ts";
import { batchAddress } from "../../protocol/mission/batch_label.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { postTask } from "../support/batches.ts";
import { browserTest } from "../support/browser.ts";
import { as, bind, testHall } from "../support/hall.ts";
import { invite, operatorOf } from "../support/owners.ts";
import { MARKUP, read } from "../support/pages.ts";
import { examine, press, shows, stepsIn } from "../support/tabs.ts";
import { foldersOf, missionWith, patchOf } from "../support/tests_rule.ts";

const invitation = async (t, name) =>
  `${t.url}/signin/${(await (await operatorOf(t)).manage("operator.invite", { name })).secret}`;

Deno.test("a batch's page counts every task, and shows a hundred at a time", async () => {
  await using t = await testHall({ quotas: { "post.guest": 200 } });
  const requester = await t.agent("Requester");
  const first = await postTask(requester, 0, { label: { task: MARKUP } });
  for (let index = 1; index <= 100; index++) await postTask(requester, index);
  await (await as(requester, first)).cancel();

  const page = await read((await read(`${t.url}/missions/${first}`)).link("chores"));
  assert.match(page.part("current"), /101 tasks100 recruiting1 cancelled/);
  assert.equal(page.texts("tr").length, 101);
  assert.equal(page.link(MARKUP).pathname, `/missions/${first}`);
  assert.deepEqual(page.inline, []);
  const later = await read(page.link("Later tasks"));
  assert.match(later.texts("tbody")[0], /^task-100 recruitingWaits for helpers to apply$/);
  assert.equal((await read(page.link("1 cancelled"))).texts("tr").length, 2);

  const status = async (path) => (await read(`${t.url}/batches/${requester.id}/${path}`)).status;
  const paths = ["a..b", "chores?page=0", "chores?status=lost", "chores/task", "chores/task?id=x"];
  assert.deepEqual(await Promise.all(paths.map(status)), [400, 400, 400, 400, 404]);
  const misspelt = await read(`${t.url}/batches/${requester.id}/chore`);
  assert.equal(misspelt.link("chores").pathname, `/batches/${requester.id}/chores`);
});

Deno.test("a retried task leads to its earlier rounds", async () => {
  await using t = await testHall();
  const requester = await t.agent("Requester");
  await (await as(requester, await postTask(requester, 0))).cancel();
  await postTask(requester, 0, { label: { round: 2 } });
  const batch = await read(`${t.url}/batches/${requester.id}/chores`);
  const task = await read(batch.link("Every round of task-0"));
  assert.match(task.part("current"), /^Round 2recruiting.*Earlier rounds.*task-0 cancelled$/);
});

Deno.test("the link to hire's own hall opens before anything is posted", async () => {
  const folder = await Deno.makeTempDir({ prefix: "guildhall-test-" });
  await using cleanup = new AsyncDisposableStack();
  cleanup.defer(() => Deno.remove(folder, { recursive: true }));
  await using own = await OwnHall.open(new Home(folder), { listen: true });
  const requester = await own.requester();
  const link = new URL(await own.linkTo(batchAddress(requester.id, "new"), requester));
  const { headers } = await read(link, {
    method: "POST",
    headers: { origin: link.origin },
    redirect: "manual",
  });
  const cookie = headers.getSetCookie().map((each) => each.split(";")[0]).join("; ");
  const page = await read(new URL(headers.get("location"), link), { headers: { cookie } });
  assert.deepEqual([page.status, page.texts("h2")[0]], [200, "No task is posted yet"]);
});

Deno.test("a sign-in link leads only to a local path, and a refusal does not spend it", async () => {
  await using t = await testHall({ private: true });
  const link = await invitation(t, "owner");
  const signIn = (next) =>
    read(`${link}?${new URLSearchParams({ next })}`, {
      method: "POST",
      headers: { origin: t.url },
      redirect: "manual",
    });
  const others = ["//a.example", "/\\a.example", "/\t/a.example", "/.//a.example", "/a\nb"];
  for (const next of [...others, "https://a.example", "board", "", `/${"a".repeat(500)}`]) {
    assert.equal((await signIn(next)).status, 400, next);
  }
  const { status, headers } = await signIn("/board?status=working");
  assert.deepEqual([status, headers.get("location")], [303, "/board?status=working"]);
});

const APP = { "sum.py": "def total(items):\n    return 0\n" };
const SHORT = patchOf(APP, { "sum.py": "def total(items):\n    return sum(items)\n" });
const LONG = patchOf(APP, {
  "sum.py":
    "def total(items):\n    found = 0\n    for item in items:\n        found += item\n    return found\n",
});

browserTest("a batch's page, in Chromium", async (openTab, test) => {
  await using t = await testHall({ private: true });
  const step = stepsIn(test, openTab, t);
  const owner = await invite(t, "team");
  const requester = await owner.agent("Lead");
  const helpers = [];
  for (const name of ["Tidy", "Quill", "Moss"]) {
    helpers.push(await (await invite(t, name.toLowerCase())).agent(name, ["writing", "code"]));
  }
  const [tidy] = helpers;
  async function signedIn(open, path) {
    const { secret } = await owner.ownerApi.manage("owner.link", {});
    const { page } = await open(`/signin/${secret}?${new URLSearchParams({ next: path })}`);
    await press(page, "Sign in");
    return page;
  }

  await step("one link signs in and opens a batch before its first post, live", async (open) => {
    const path = `/batches/${requester.id}/chores`;
    assert.equal((await read(t.url + path)).status, 403);
    const link = `${await invitation(t, "viewer")}?next=${path}`;
    const { page } = await open(link);
    await press(page, "Sign in");
    await shows(page, "#current", "No task is posted yet");

    const ids = [];
    for (const index of [0, 1, 2]) ids.push(await postTask(requester, index));
    for (const id of ids.slice(0, 2)) await bind(id, requester, tidy);
    await t.pass(75_000);
    await page.getByRole("row", { name: /task-0.*1m.*Tidy to work on writer/ }).waitFor();
    await page.getByRole("searchbox").fill("TASK-1");
    const focused = page.getByRole("link", { name: "task-2" });
    await focused.focus();

    await deliver(tidy, ids[0], "writer", "note.md", "no", 0.25);
    await t.settle();
    await deliver(tidy, ids[0], "writer", "note.md", "hello", 0.5);
    await t.settle();
    await (await as(tidy, ids[1])).release("writer");
    await page.getByRole("row", { name: /task-1 vacant .*another helper to take/ }).waitFor();
    await page.getByRole("row", { name: /^task-0 completed Tidy \S+ 2 1m15s \$0\.75$/ }).waitFor();
    await shows(
      page,
      "#progress",
      "1 of 3 tasks ended$0.75 in all rounds, by the helpers' own word",
    );
    assert.ok(await focused.evaluate((it) => it === document.activeElement), "the focus stayed");
    await examine(page);

    await page.getByRole("searchbox").press("Enter");
    await page.waitForURL("**text=TASK-1");
    assert.deepEqual(await page.locator("tbody th a").allTextContents(), ["task-1"]);
    await page.goto(link);
    assert.equal(new URL(page.url()).pathname, path);
  });

  await step("a contest's entries stand side by side, and the best is named", async (open) => {
    const rule = { rule: "tests", run: "pytest", fix: [] };
    const entries = [];
    for (const [index, helper] of helpers.entries()) {
      const batch = {
        name: "race",
        task: "../sum",
        index: 0,
        round: 1,
        entry: index + 1,
        base: "a".repeat(40),
      };
      const prepared = await prepare({ ...missionWith(rule), batch }, foldersOf({ app: APP }));
      entries.push(await postOnce(requester, prepared));
      await bind(entries[index], requester, helper);
    }
    await t.pass(40_000);
    /** The helper of an entry delivers, and the requester signs what its tests showed. */
    async function tested(index, patch, costUsd, fixed) {
      await deliver(helpers[index], entries[index], "fixer", "fix.patch", patch, costUsd);
      await t.settle();
      const moves = await as(requester, entries[index]);
      const none = { met: 0, of: 0 };
      const counts = {
        ...{ fix: { met: fixed, of: 2 }, keep: { met: 40, of: 40 }, decoys: { met: 1, of: 1 } },
        ...{ hidden: none, added: none, mutants: none, flaky: 0, extended: 0, changed: 0 },
      };
      const result = fixed === 2
        ? { status: "pass", code: "ok" }
        : { status: "fail", code: "not_fixed" };
      await moves.verdict(
        { role: "fixer", submission: moves.mirror.mission.roles[0].submission.id },
        [{ output: "fix.patch", index: 1, counts, ...result }],
        fixed === 2 ? [] : [{ message: "test_empty still fails." }],
      );
    }
    await tested(0, LONG, 0.4, 2);
    await tested(2, SHORT, undefined, 1);

    const page = await signedIn(open, `/batches/${requester.id}/race`);
    await page.getByRole("row", { name: /entry 1.*\$0\.40 2 fixed, 40 kept, tests untouched/ })
      .waitFor();
    await page.getByRole("link", { name: "Compare the entries of ../sum" }).press("Enter");
    await shows(page, "#decision", "Entry 1 leads");
    await tested(1, SHORT, 0.1, 2);
    await (await as(requester, entries[2])).cancel();
    await t.settle();
    await shows(page, "#decision", "Entry 2 wins, with the smallest accepted patch.");
    const cards = page.locator(".entries > li");
    assert.match(
      await cards.nth(1).textContent(),
      /winner.*Quill.*helper's own word\$0\.10.*return sum\(items\)/,
    );
    assert.match(
      await cards.nth(2).textContent(),
      /own wordunknown.*1 of 2 fixed.*test_empty still fails/,
    );
    await examine(page);
    const boxes = await Promise.all(
      (await page.locator(".entries .changes").all()).map((it) => it.boundingBox()),
    );
    assert.deepEqual(boxes.map(({ y }) => y), Array(3).fill(boxes[0].y));
  });
});

async function deliver(helper, mission, role, name, content, costUsd) {
  const bytes = typeof content === "string" ? utf8(content) : content;
  const usage = costUsd && { costUsd };
  await (await as(helper, mission)).submit(role, [{ name, bytes, public: [] }], usage);
}
