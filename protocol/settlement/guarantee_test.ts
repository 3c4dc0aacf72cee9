import assert from "node:assert/strict";
import { climb, explain } from "./guarantee.ts";

const SITE = "https://site.example";
const actions = {
  r: { kind: "reservable", lifetimeMs: 600_000 },
  c: { kind: "compensable" },
  i: { kind: "irreversible" },
};
const declarations = [{ payload: { site: SITE, key: "key", actions } }];

/** The plan for steps given as `{ name: [action, ...after] }`. */
function planOf(steps) {
  const posted = Object.entries(steps).map(([name, [action, ...after]]) => (
    { name, site: SITE, action, after, with: {} }
  ));
  return climb({ waitMs: 1000, steps: posted, declarations });
}

/** Every graph of `after` over as many steps, as a list of earlier steps for each. */
function* graphs(count) {
  const nodes = [...Array(count).keys()];
  const edges = nodes.flatMap((from) => nodes.flatMap((to) => from === to ? [] : [[from, to]]));
  for (let bits = 0; bits < 2 ** edges.length; bits++) {
    const chosen = edges.filter((_, index) => bits >> index & 1);
    yield nodes.map((node) => chosen.flatMap(([from, to]) => from === node ? [to] : []));
  }
}

function hasCycle(graph) {
  const isEndless = (node, depth) =>
    depth > graph.length || graph[node].some((next) => isEndless(next, depth + 1));
  return graph.some((_, node) => isEndless(node, 0));
}

// Every graph is tried, so the kinds need only be tried in one order.
const mixes = (count, letters = "ric") =>
  count === 0
    ? [""]
    : [...letters].flatMap((letter, index) =>
      mixes(count - 1, letters.slice(index)).map((rest) => letter + rest)
    );

Deno.test("every plan of up to four steps is ordered safely, or refused for cause", () => {
  const rows = new Set();
  for (const count of [1, 2, 3, 4]) {
    for (const graph of graphs(count)) {
      const isCyclic = hasCycle(graph);
      for (const kinds of mixes(count)) {
        const steps = Object.fromEntries(
          graph.map((after, node) => [`s${node}`, [kinds[node], ...after.map((to) => `s${to}`)]]),
        );
        const last = kinds.indexOf("i");
        if (isCyclic || last !== kinds.lastIndexOf("i") || graph.flat().includes(last)) {
          assert.throws(() => planOf(steps), (error) => error.code === "invalid_input");
          continue;
        }
        const plan = planOf(steps);
        const order = plan.steps.map(({ name }) => name);
        assert.equal(new Set(order).size, count);
        for (const [index, { after }] of plan.steps.entries()) {
          assert.ok(after.every((name) => order.indexOf(name) < index));
        }
        const strongest = last >= 0 ? "bounded" : kinds.includes("c") ? "compensated" : "reserved";
        assert.equal(plan.guarantee, strongest);
        rows.add(plan.steps.map(({ action }) => action).join(""));
      }
    }
  }
  assert.ok([...rows].every((row) => /^[rc]*i?$/.test(row)));
  assert.equal(rows.size, 45);
});

Deno.test("a refusal names the step and the reason", () => {
  for (
    const [steps, where, reason] of [
      [{ a: ["i"], b: ["i"] }, "settlement.b", /it and a are both irreversible/],
      [{ a: ["i"], b: ["c", "a"] }, "settlement.b.after", /needs the irreversible a first/],
      [{ a: ["c", "b"], b: ["c", "a"] }, "settlement.a.after", /a cycle, so a, b/],
      [{ a: ["c", "a"] }, "settlement.a.after", /a cycle/],
      [{ a: ["c", "z"] }, "settlement.a.after", /no step is named "z"/],
      [{ a: ["constructor"] }, "settlement.a.action", /declares no action "constructor"/],
    ]
  ) {
    assert.throws(() => planOf(steps), ({ problems }) => {
      assert.deepEqual(problems.map(({ where }) => where), [where]);
      return reason.test(problems[0].message);
    });
  }
});

Deno.test("a plan is explained: its order, its point of no return and what is briefly real", () => {
  assert.deepEqual(explain(planOf({ mail: ["i"], page: ["c"], tag: ["r"] })), [
    'The guarantee is "bounded": a failure up to mail undoes everything. Once mail is done, nothing is undone.',
    `1. tag: r at ${SITE} is held for 10m.`,
    `2. page: c at ${SITE} is done, and can be undone.`,
    `3. mail: i at ${SITE} is done for good: THE POINT OF NO RETURN.`,
    "4. tag: the hold is confirmed.",
    "Briefly real even if it is unwound, and leaving a mark: page.",
    "Confirming is not atomic: if a site then fails, the outcome is partial.",
    "Each site's declaration is its own word.",
  ]);
  assert.doesNotMatch(explain(planOf({ a: ["r"] })).join(), /not atomic|Briefly|NO RETURN/);
  assert.match(explain(planOf({ a: ["r"], b: ["r"] })).join(), /not atomic/);
});
