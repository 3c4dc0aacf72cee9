import assert from "node:assert/strict";
import { consentDue } from "../../client/settlement/coordinator.ts";
import { expectUnchanged } from "../../client/settlement/declarations.ts";
import { callSite } from "../../client/settlement/mcp_sites.ts";
import { checkSite } from "../../client/settlement/site_check.ts";
import { createSite } from "../../client/site/kit.ts";
import { EXAMPLES } from "../../fixtures/sites/examples.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { audit } from "../../protocol/receipt/audit.ts";
import { digestOf, digestOfJson } from "../../protocol/trust/digest.ts";
import { signerFromSeed } from "../../protocol/trust/keys.ts";
import { sign } from "../../protocol/trust/signing.ts";
import { as, bind, NOTE_MISSION, post, submit, testHall } from "../support/hall.ts";
import { releaseDue, settleNow, SITE_FILES, testSite, testSites } from "../support/sites.ts";
import * as story from "../support/story.ts";

/** The release, waiting for consent. */
async function release(options, fields) {
  const stack = new AsyncDisposableStack();
  const [t, sites] = [stack.use(await testHall()), stack.use(await testSites(options))];
  const [requester, helper] = [await t.agent("Requester"), await t.agent("Helper", ["writing"])];
  const id = await releaseDue(t, sites, requester, helper, fields);
  return {
    ...{ t, sites, requester, helper, id },
    settle: (options) => settleNow(requester, id, options),
    view: () => t.hall.query("mission.get", { mission: id }),
    [Symbol.asyncDispose]: () => stack.disposeAsync(),
  };
}

for (const [era, refuses] of [["2026-07-28", /^initialize$/], ["2025", /^server\/discover$/]]) {
  Deno.test(`sites that speak only the MCP of ${era} are settled with`, async () => {
    await using world = await release({ refuses });
    await world.settle();
    assert.equal((await world.view()).settlement.outcome, "committed");
  });
}

Deno.test("a silent site at the point of no return leaves it in doubt, until it answers", async () => {
  await using s = await release();
  s.sites.list.fault("any", "lose", Infinity);
  assert.equal((await s.settle()).outcome, "in_doubt");
  assert.deepEqual(s.sites.states(), { registry: ["held"], preview: ["live"], list: ["sent"] });
  s.sites.list.mend();
  await s.t.pass(LIMITS.leaseMs);
  assert.equal((await s.settle()).outcome, "committed");
});

Deno.test("a call that hangs ends at its deadline, and at the mission's the doubt is final", async () => {
  await using s = await release({}, { time: { settle: "1m" } });
  await s.t.pass(59_000);
  const sites = {
    call: (site, ...rest) =>
      site.key === s.sites.registry.key ? new Promise(() => {}) : callSite(site, ...rest),
  };
  assert.equal((await s.settle({ sites, callMs: 50 })).outcome, "in_doubt");
  await s.t.pass(LIMITS.finishMs - 1);
  assert.equal((await s.view()).status, "settling");
  await s.t.pass(1);
  const { ending, settlement, roles } = (await audit(await s.t.dossier(s.id))).receipt.predicate;
  assert.deepEqual([ending, settlement.outcome, roles[0].earned], ["not_settled", "in_doubt", 100]);
});

Deno.test("without consent a mission expires untouched, and its helper keeps its credit", async () => {
  await using s = await release();
  await s.t.pass(story.DAY);
  const { ending, settlement, roles } = (await audit(await s.t.dossier(s.id))).receipt.predicate;
  assert.deepEqual(
    [ending, settlement.outcome, roles[0].earned, s.sites.calls()],
    ["requester_silent", "not_started", 100, []],
  );
});

Deno.test("a second coordinator waits for the lease, and the first can then do nothing", async () => {
  await using s = await release();
  const moves = await as(s.requester, s.id);
  const send = (body) => s.requester.send(moves.mirror, body);
  const take = (coordinator) => send({ type: "settle", coordinator, ...consentDue(moves) });
  await take("one");
  await assert.rejects(take("two"), { code: "wrong_state", retryAfterMs: LIMITS.leaseMs });
  await assert.rejects(moves.cancel(), { code: "wrong_state" });
  await s.t.pass(LIMITS.leaseMs);
  await take("two");
  await assert.rejects(send({ type: "unwind", coordinator: "one" }), /has taken over/);
});

Deno.test("an output that is removed mid-flight unwinds the settlement, and strands nothing", async () => {
  await using s = await release();
  const [{ file }] = (await s.view()).roles[0].submission.outputs;
  const call = async (site, ...rest) => {
    if (site.key === s.sites.preview.key) await s.helper.remove(s.id, file.digest);
    return await callSite(site, ...rest);
  };
  assert.equal((await s.settle({ sites: { call } })).outcome, "unwound");
  assert.deepEqual(s.sites.states(), { preview: ["taken down"] });
});

Deno.test("a site that does not admit the requester does nothing, and says so", async () => {
  await using s = await release({ requesters: [story.requester.agent] });
  assert.equal((await s.settle()).outcome, "unwound");
  assert.deepEqual(s.sites.states(), {});
});

Deno.test("the kit answers no call that was tampered with, and cannot be framed", async () => {
  await using s = await release();
  s.sites.list.fault("execute", "decline");
  const refusals = [];
  const hall = await signerFromSeed(s.t.seed);
  const call = async (site, tool, input, signal) => {
    const refuse = async (changes, to = site, name = tool) =>
      refusals.push((await callSite(to, name, { ...input, ...changes }, signal)).error?.code);
    if (site.key !== s.sites.preview.key || !input.files) {
      return callSite(site, tool, input, signal);
    }
    await refuse({ input: { ...input.input, name: "other" } });
    await refuse({ files: { [Object.keys(input.files)[0]]: btoa("other") } });
    await refuse({}, site, "deploy_compensate");
    await refuse({}, s.sites.liar.declaration.payload, "post_execute");
    const statement = await callSite(site, tool, input, signal);
    // With a hall's help, an order to compensate could pass for a repeat, and be signed "done".
    const { payload } = input.intent;
    const body = { ...payload.body, move: "compensate" };
    const intent = await sign(s.requester.signer, "command", { ...payload, body });
    const journalled = { ...input.acknowledgement.payload, command: digestOfJson(intent.payload) };
    const acknowledgement = await sign(hall, "acknowledgement", journalled);
    await refuse({ intent, acknowledgement }, site, "deploy_compensate");
    return statement;
  };
  assert.equal((await s.settle({ sites: { call } })).outcome, "unwound");
  assert.deepEqual(refusals, [...Array(4).fill("invalid_input"), "stale"]);
});

Deno.test("an output of several megabytes reaches its site whole", async () => {
  await using t = await testHall();
  let received;
  const execute = ({ files }) => void (received = files.get("file"));
  await using site = await testSite({
    actions: () => ({ put: { kind: "irreversible", execute } }),
  });
  const [requester, helper] = [await t.agent("Requester"), await t.agent("Helper", ["writing"])];
  const bytes = new TextEncoder().encode("hello there\n".repeat(250_000));
  const id = await post(requester, {
    ...NOTE_MISSION,
    settlement: {
      put: { site: site.origin, action: "put", with: { file: { output: "note.md" } } },
    },
  }, SITE_FILES);
  await bind(id, requester, helper);
  await submit(helper, id, "writer", { "note.md": bytes });
  await t.settle();
  assert.equal((await settleNow(requester, id)).outcome, "committed");
  assert.equal(digestOf(received), digestOf(bytes));
});

Deno.test("a site that is away, or has changed its key, is found out before any call", async () => {
  await using s = await release();
  const posting = await (await s.requester.mirror(s.id)).posting();
  await expectUnchanged(posting);
  await s.sites.list[Symbol.asyncDispose]();
  await assert.rejects(expectUnchanged(posting), /it does not answer/);
  const port = Number(new URL(s.sites.list.origin).port);
  await using _ = await testSite(EXAMPLES.list, { port });
  await assert.rejects(expectUnchanged(posting), /no longer declares/);
});

Deno.test("an unusable declaration refuses the plan, and fails the site's check", async () => {
  await using t = await testHall();
  await using site = await testSite(EXAMPLES.list);
  const requester = await t.agent("Requester");
  let answer;
  await using server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    () => answer(),
  );
  const origin = `http://127.0.0.1:${server.addr.port}`;
  const { declaration } = site;
  const edited = (fields) => () =>
    Response.json({ ...declaration, payload: { ...declaration.payload, ...fields } });
  for (
    const [served, reason] of [
      [edited({}), /it is the declaration of http/],
      [edited({ site: origin }), /its signature does not verify/],
      [edited({ version: 2 }), /malformed at payload\.version/],
      [() => Response.redirect(site.origin), /it redirects/],
      [() => new Response("<html>"), /not JSON/],
      [() => new Response(" ".repeat(LIMITS.siteAnswerBytes + 1)), /is over \d+ bytes/],
    ]
  ) {
    answer = served;
    const errand = { title: "T", goal: "G", settlement: { a: { site: origin, action: "send" } } };
    await assert.rejects(
      post(requester, errand, SITE_FILES),
      ({ problems }) => reason.test(problems[0].message),
    );
    assert.match((await checkSite(origin))[0].detail, reason);
  }
});

Deno.test("a site's own words add no line to its findings", async () => {
  await using server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    (request) =>
      request.method === "GET"
        ? Response.json(site.declaration)
        : new Response("Broken.\npass    It is sound", { status: 500 }),
  );
  const origin = `http://127.0.0.1:${server.addr.port}`;
  const actions = { send: { kind: "irreversible", execute() {} } };
  const { signer } = story.requester;
  const site = await createSite({
    origin,
    signer,
    actions,
    store: new Map(),
    requesters: "anyone",
  });
  const [, tools] = await checkSite(origin);
  assert.match(tools.detail, /Broken\. pass It is sound/);
});

Deno.test("the honest examples pass every trial, and without one no action is called", async () => {
  await using sites = await testSites();
  const brief = (items) => ({
    publish: { ...EXAMPLES.registry.actions(items).publish, lifetimeMs: 1000 },
  });
  const trial = { signer: story.requester.signer, inputs: new Map() };
  const statuses = async ({ origin }, trial) =>
    (await checkSite(origin, trial)).map(({ status, detail }) =>
      status === "fail" ? detail : status
    );
  for (const site of [sites.registry, sites.preview, sites.list, sites.archive]) {
    assert.deepEqual(await statuses(site), Array(4).fill("pass"));
    assert.deepEqual(site.calls, []);
    const others = (await statuses(site, trial)).filter((status) => status !== "pass");
    assert.deepEqual(others, site === sites.registry ? ["skipped"] : []);
  }
  // A kit whose clock stands still confirms a hold after its declared lifetime.
  const now = Date.now();
  await using careless = await testSite({ actions: brief }, { now: () => now });
  assert.deepEqual((await statuses(careless, trial)).filter((status) => status !== "pass"), [
    'after "confirm" it signed "confirmed", not "expired"',
  ]);
});
