import assert from "node:assert/strict";
import { SKILL_FUNCTIONS } from "../../actors/reference/skills.ts";
import { partyMission } from "../../main.ts";
import { audit } from "../../protocol/receipt/audit.ts";
import { dossierText } from "../../protocol/receipt/dossier.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { cliWorld, ROOT, until } from "../support/cli.ts";
import { bind, post, submit, testHall } from "../support/hall.ts";
import { closed, viewWhen } from "../support/helpers.ts";

const page = (body) =>
  `<!doctype html><html lang="en"><head><title>Notes</title></head><body><main><h1>Notes</h1>${body}</main></body></html>`;
const board = async ({ hall }) => (await hall.query("mission.list", {})).missions;
const drillOf = async (hall) => (await until(async () => (await board(hall))[0])).id;

/** Waits for the drill to close, and checks that each of its beats came once. */
async function expectDrill(running) {
  const mission = await drillOf(running);
  const { agents } = await closed(running, mission);
  const dossier = JSON.parse((await Array.fromAsync(dossierText(running.hall, mission))).join(""));
  const { verdict, receipt: { predicate } } = await audit(dossier, { hallKey: running.key });
  assert.deepEqual([verdict, predicate.outcome, predicate.drill], ["pass", "completed", true]);
  assert.deepEqual(
    predicate.roles.map(({ holders }) =>
      holders.map(({ agent, left }) => [agents[agent].name, left])
    ),
    [[["Scout", undefined]], [["Scribe", "silent"], ["Warden", undefined]]],
  );
  assert.ok(Object.values(agents).every(({ reference }) => reference));

  const facts = dossier.events.flatMap(({ facts }) => facts);
  const of = (wanted) => facts.filter(({ type }) => type === wanted);
  assert.deepEqual(of("drafted").map(({ proposer }) => agents[proposer]?.name), [
    undefined,
    "Scout",
  ]);
  assert.deepEqual(of("bound").map(({ digest }) => digest), [predicate.pact.digest]);
  assert.deepEqual(["applied", "claimed", "submitted"].map((type) => of(type).length), [2, 1, 2]);
  assert.equal((await board(running)).length, 1);
}

Deno.test("an empty hall runs the drill once, and after a restart only takes new work", async () => {
  await using world = await cliWorld();
  const first = await world.hall({ reference: true });
  await expectDrill(first);
  await first.process.stop();

  const again = await world.hall({ reference: true });
  const user = await world.join(again, "User");
  const result = await user.ok(
    "post",
    `${ROOT}fixtures/missions/accessibility/mission.yaml`,
    "--wait",
  );
  assert.deepEqual(result.roles.map(({ holders }) => holders.length), [1, 1]);
  assert.deepEqual((await board(again)).map(({ drill }) => drill), [false, true]);
  assert.equal(first.process.stderr + again.process.stderr, "");
});

Deno.test("a hall killed in mid-drill finishes it after a restart", async () => {
  await using world = await cliWorld();
  const first = await world.hall({ reference: true });
  const { status } = await viewWhen(
    first,
    await drillOf(first),
    ({ roles }) => roles[0].status === "accepted",
  );
  await first.process.stop("SIGKILL");
  assert.equal(status, "working");
  await expectDrill(await world.hall({ reference: true }));
});

Deno.test("two instances on one store run one drill, and do nothing twice", async () => {
  await using world = await cliWorld();
  const halls = await Promise.all([1, 2].map(() => world.hall({ reference: true })));
  await Promise.all(halls.map(expectDrill));
  assert.deepEqual(halls.map(({ process }) => process.stderr), ["", ""]);
});

Deno.test("demo audits the page that it is given", async (t) => {
  await using world = await cliWorld();
  const user = world.user("newcomer");
  const demo = async (html, exit) =>
    user.spawn("demo", await world.write("page.html", html), "--json").exit(exit);
  const saved = async ({ json }, name) =>
    JSON.parse(await Deno.readTextFile(world.path(json.outputs[name])));

  await t.step("a page with no faults completes, with nothing to repair", async () => {
    const result = await demo(page('<img src="map.png" alt="A map">'), 0);
    assert.deepEqual([await saved(result, "findings.json"), await saved(result, "plan.json")], [
      [],
      [],
    ]);
  });

  await t.step("a changed page changes the findings", async () => {
    const result = await demo(page('<img src="map.png">'), 0);
    const findings = await saved(result, "findings.json");
    assert.deepEqual(findings.map(({ kind, quote }) => [kind, quote]), [[
      "image-alt",
      '<img src="map.png">',
    ]]);
    assert.deepEqual((await saved(result, "plan.json")).map(({ id }) => id), [findings[0].id]);
    assert.equal((await user.ok("audit", result.json.dossier)).verdict, "pass");
  });

  await t.step(
    "a page that cannot be audited ends with the reason, and waits for no deadline",
    async () => {
      const { json, stderr } = await demo(page("<div>".repeat(300)), 1);
      assert.deepEqual(json.roles[0].holders.map(({ left }) => left), ["released", "released"]);
      assert.match(stderr, /its elements nest more than 256 deep/);
    },
  );
});

Deno.test("an invented quotation among Scout's findings fails the rules", async () => {
  await using running = await testHall();
  const html = utf8(page('<img src="map.png">'));
  const [requester, helper] = [
    await running.agent("User"),
    await running.agent("Forger", ["a11y.audit", "a11y.plan"]),
  ];
  const mission = await post(requester, await partyMission({ page: html, drill: false }));
  await bind(mission, requester, helper);
  const deliver = async (findings) => {
    await submit(helper, mission, "auditor", { "findings.json": JSON.stringify(findings) });
    await running.settle();
    return (await running.hall.query("mission.get", { mission })).roles[0];
  };

  const honest = JSON.parse(new TextDecoder().decode(SKILL_FUNCTIONS["a11y.audit"](html).output));
  const { checks, submission } = await deliver([...honest, {
    ...honest[0],
    id: "extra",
    quote: '<img src="logo.png">',
  }]);
  assert.deepEqual(checks.map(({ rule, status }) => [rule, status]), [["schema", "pass"], [
    "quotes",
    "fail",
  ]]);
  assert.match(JSON.stringify(submission.reasons), /logo\.png/);
  assert.equal((await deliver(honest)).status, "accepted");
});
