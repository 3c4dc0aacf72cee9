import assert from "node:assert/strict";
import { join } from "node:path";
import { EXAMPLES } from "../../fixtures/sites/examples.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { cliWorld, ROOT, until } from "../support/cli.ts";
import { bind, submit, testHall } from "../support/hall.ts";
import { NOTES, testSite, testSites } from "../support/sites.ts";

const SHIPPED = { registry: ["published"], preview: ["live"], list: ["sent"] };

/** A hall, the example sites, and a requester who uses the real command. */
async function stage() {
  const stack = new AsyncDisposableStack();
  const [t, sites] = [stack.use(await testHall()), stack.use(await testSites())];
  const world = stack.use(await cliWorld());
  const rita = await world.join(t, "Rita");
  // The hall's timers are the test's to fire, and the log of receipts runs on them.
  const ticking = setInterval(t.settle, 50);
  stack.defer(() => clearInterval(ticking));
  const write = async (file) => world.write(file, await sites.text(file));
  const view = (mission) => t.hall.query("mission.get", { mission });
  return {
    ...{ t, sites, world, rita, write, view },
    /** Posts a file, has its role done if it has one, and gives the id and how to consent. */
    async due(file = "mission.yaml") {
      const { mission: id } = await rita.ok("post", await write(file));
      if ((await view(id)).roles.length > 0) {
        const helper = await t.agent("Helper", ["writing"]);
        await bind(id, { id: rita.id, hall: t.hall }, helper);
        await submit(helper, id, "writer", NOTES);
      }
      await until(async () => (await view(id)).status === "settling");
      return { id, settle: ["settle", id, "--consent", (await view(id)).settlement.plan] };
    },
    dossier: async (id) => world.write("dossier.json", await t.dossier(id)),
    [Symbol.asyncDispose]: () => stack.disposeAsync(),
  };
}

const effects = ({ steps }) => steps.map(({ effect }) => effect);

Deno.test("a three-site release commits, but only on consent to the exact plan", async () => {
  await using s = await stage();
  const { rita, sites } = s;
  const { id, settle } = await s.due();
  const following = rita.spawn("follow", id, "--out", "out", "--json");
  await following.line(/wait for your consent: guildhall settle [^]*POINT OF NO RETURN/);

  const unasked = await rita.spawn("settle", id, "--json").exit(2);
  assert.equal(unasked.json.error.code, "needs_consent");
  assert.match(unasked.stderr, /"bounded"[^]*"subject":"Version 1\.4\.0 is out"/);
  assert.ok(unasked.stderr.includes(`guildhall ${settle.join(" ")}`));
  await rita.spawn("settle", id, "--consent", `sha256:${"0".repeat(64)}`).exit(2);
  assert.deepEqual([sites.calls(), (await s.view(id)).settlement.outcome], [[], "not_started"]);

  const { status, settlement } = await rita.ok(...settle);
  assert.deepEqual([status, settlement.outcome], ["completed", "committed"]);
  assert.deepEqual(sites.states(), SHIPPED);
  assert.match(await (await fetch(sites.list.origin)).text(), /1\.4\.0 is out.*sent[^]*faster/);
  assert.equal((await following.exit(0)).json.settlement.outcome, "committed");
  await rita.ok("settle", id);
  assert.equal(sites.calls().length, 4);

  const dossier = await s.dossier(id);
  const { stdout } = await rita.spawn("audit", dossier).exit(0);
  assert.match(stdout, /is committed[^]*requester's word[^]*key of http/);
  assert.equal((await rita.ok("audit", dossier, "--online")).confirmedSites.length, 3);
  await sites.list[Symbol.asyncDispose]();
  await using _ = await testSite(EXAMPLES.list, { port: Number(new URL(sites.list.origin).port) });
  const { json } = await rita.spawn("audit", dossier, "--online", "--json").exit(1);
  assert.deepEqual([json.flaw.code, json.flaw.where], ["site_key_differs", sites.list.origin]);
});

Deno.test("a failure in the middle unwinds, and the helper keeps its credit", async () => {
  await using s = await stage();
  const { id, settle } = await s.due();
  s.sites.preview.fault("execute", "decline");
  const { json } = await s.rita.spawn(...settle, "--json").exit(1);
  assert.deepEqual([json.status, json.settlement.outcome], ["failed", "unwound"]);
  assert.deepEqual(effects(json.settlement), ["cancelled", "nothing", "nothing"]);
  assert.deepEqual([s.sites.states(), s.sites.list.calls], [{}, ["status"]]);
  const { receipt } = await s.rita.ok("audit", await s.dossier(id));
  assert.deepEqual([receipt.predicate.ending, receipt.predicate.roles[0].earned], [
    "not_settled",
    100,
  ]);
  assert.match((await s.rita.run("show", id)).stdout, /is unwound[^]*the hold was cancelled/);
});

Deno.test("a mailing list with an archive is refused untouched, and a sound plan is explained", async () => {
  await using s = await stage();
  for (const command of ["check", "post"]) {
    const { stderr } = await s.rita.spawn(command, await s.write("refused.yaml")).exit(2);
    assert.match(stderr, /settlement\.keep: it and announce are both irreversible/);
  }
  const sound = await s.write("mission.yaml");
  const { stdout } = await s.rita.spawn("check", sound).exit(0);
  assert.match(stdout, /1\. version[^]*3\. announce.*NO RETURN[^]*Briefly real.*preview/);
  const run = [
    "--no-sandbox",
    "--run",
    "printf '# Changes\\n\\nIt starts faster.\\n' > outputs/notes.md",
  ];
  assert.equal((await s.rita.ok("try", sound, ...run)).settlement.outcome, "not_started");
  assert.deepEqual([s.sites.calls(), s.sites.states()], [[], {}]);
  assert.deepEqual((await s.t.hall.query("mission.list", {})).missions, []);
});

for (
  const [when, how, exit, states] of [
    ["after the mail went out", "stall", 0, SHIPPED],
    ["before the mail went out", "hang", 1, { preview: ["taken down"] }],
  ]
) {
  Deno.test(`a process that is killed ${when} recovers`, async () => {
    await using s = await stage();
    const { id, settle } = await s.due();
    const reached = s.sites.list.fault("execute", how);
    const doomed = s.rita.spawn(...settle);
    await Promise.race([reached, doomed.exit().then(() => doomed.stderr)]);
    assert.equal(await doomed.stop("SIGKILL"), 137);
    const { outcome, steps } = (await s.view(id)).settlement;
    assert.deepEqual([outcome, steps[2].unanswered], ["in_doubt", "execute"]);

    s.sites.list.mend();
    await s.t.pass(LIMITS.leaseMs);
    const { stderr } = await s.rita.spawn(...settle).exit(exit);
    assert.match(stderr, /An earlier run has begun it[^]*announce: status/);
    assert.deepEqual([s.sites.states(), s.sites.list.calls], [states, ["execute", "status"]]);
  });
}

Deno.test("the liar's errand is partial, and the evidence names the liar", async () => {
  await using s = await stage();
  const { liar } = s.sites;
  const { id, settle } = await s.due("liar.yaml");
  const { stdout } = await s.rita.spawn(...settle).exit(1);
  assert.match(stdout, /PARTIAL/);
  assert.doesNotMatch(stdout, /unwound/);
  assert.deepEqual(s.sites.states(), { liar: ["posted"] });
  const { breaches, receipt } = await s.world.user("stranger").ok("audit", await s.dossier(id));
  assert.equal(receipt.predicate.settlement.outcome, "partial");
  assert.deepEqual(breaches, [
    `${liar.origin} broke its signed declaration: it declared the step poster compensable, ` +
    "and then signed that it did not compensate it.",
  ]);

  await s.rita.ok("site", "check", liar.origin);
  assert.deepEqual(liar.states(), ["posted"]);
  const { json } = await s.rita.spawn("site", "check", liar.origin, "--test-site", "--json").exit(
    1,
  );
  const failed = json.findings.filter(({ status }) => status === "fail");
  assert.deepEqual(failed.map(({ detail }) => detail), [
    'after "compensate" it signed "done", not "compensated"',
  ]);
});

Deno.test("a command that settles nothing loads no MCP client", async () => {
  const { stdout } = await new Deno.Command(Deno.execPath(), {
    args: ["info", "--json", join(ROOT, "cli/main.ts")],
    cwd: ROOT,
  }).output();
  const { roots, modules } = JSON.parse(new TextDecoder().decode(stdout));
  const loaded = new Set(roots);
  for (const specifier of loaded) {
    const { dependencies = [] } = modules.find((each) => each.specifier === specifier) ?? {};
    for (const { code, isDynamic } of dependencies) {
      if (code && !isDynamic) loaded.add(code.specifier);
    }
  }
  assert.ok([...loaded].some((each) => each.endsWith("commands/settle.ts")));
  assert.deepEqual([...loaded].filter((each) => /modelcontextprotocol|site\/kit/.test(each)), []);
});
