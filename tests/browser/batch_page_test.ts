import assert from "node:assert/strict";
import { postTask } from "../support/batches.ts";
import { accessibilityFaults, browserTest } from "../support/browser.ts";
import { as, bind, GOOD, submit, testHall } from "../support/hall.ts";
import { invite, operatorOf } from "../support/owners.ts";
import { MARKUP, read } from "../support/pages.ts";

const invitation = async (t, name) =>
  `${t.url}/signin/${(await (await operatorOf(t)).manage("operator.invite", { name })).secret}`;

Deno.test("a batch's page counts every task, and shows a hundred at a time", async () => {
  await using t = await testHall({ quotas: { "post.guest": 200 } });
  const requester = await t.agent("Requester");
  const first = await postTask(requester, 0, { label: { task: MARKUP } });
  for (let index = 1; index <= 100; index++) await postTask(requester, index);
  await (await as(requester, first)).cancel();

  const page = await read((await read(`${t.url}/missions/${first}`)).link("chores"));
  assert.match(page.part("current"), /101 tasks1 cancelled100 recruiting/);
  assert.equal(page.texts("tr").length, 101);
  assert.equal(page.link(MARKUP).pathname, `/missions/${first}`);
  assert.deepEqual(page.inline, []);
  const later = await read(page.link("Later tasks"));
  assert.match(later.texts("tbody")[0], /^task-100 recruitinghelpers to apply$/);
  assert.equal((await read(page.link("1 cancelled"))).texts("tr").length, 2);

  const status = async (path) => (await read(`${t.url}/batches/${requester.id}/${path}`)).status;
  assert.deepEqual([await status("other"), await status("chores?page=0")], [404, 400]);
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

browserTest("one link signs in to a private hall and opens a batch, live", async (open) => {
  await using t = await testHall({ private: true });
  const owner = await invite(t, "team");
  const [requester, helper] = [await owner.agent("Lead"), await owner.agent("Tidy", ["writing"])];
  const ids = [];
  for (const index of [0, 1, 2]) ids.push(await postTask(requester, index));
  for (const id of ids.slice(0, 2)) await bind(id, requester, helper);
  await t.pass(75_000);
  const path = `/batches/${requester.id}/chores`;
  assert.equal((await read(t.url + path)).status, 403);

  const link = `${await invitation(t, "viewer")}?next=${path}`;
  const { page, complaints } = await open(link);
  await page.getByRole("button", { name: "Sign in" }).click();
  await page.getByRole("row", { name: /task-0.*1m.*Tidy to work on writer/ }).waitFor();
  await submit(helper, ids[0], "writer", GOOD);
  await t.settle();
  await page.getByRole("row", { name: /task-0 completed Tidy/ }).waitFor();
  assert.deepEqual([await accessibilityFaults(page), complaints], [[], []]);
  await page.goto(link);
  assert.equal(new URL(page.url()).pathname, path);
});
