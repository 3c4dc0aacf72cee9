import assert from "node:assert/strict";
import { costAxisOf, HEIGHT_PX, likelyRates, placeLabels } from "./plot_layout.ts";

Deno.test("a cost axis has a few round ticks, and holds every cost", () => {
  assert.deepEqual(costAxisOf([0.1, 0.55]).ticks, [0, 0.2, 0.4, 0.6]);
  assert.deepEqual(costAxisOf([0.02, 4]).ticks, [0.01, 0.1, 1, 10]);
  for (const costs of [[0], [0, 3], [1], [0.3, 0.3], [1e-9, 1e6], [0.004, 0.4], [1e6]]) {
    const { ticks, shareOf } = costAxisOf(costs);
    assert.ok(ticks.length >= 2 && ticks.length <= 5, `${costs}`);
    assert.ok(costs.map(shareOf).every((share) => share >= 0 && share <= 1), `${costs}`);
  }
});

Deno.test("few roles give a wide interval", () => {
  const rounded = (rate, trials) => likelyRates(rate, trials).map((it) => it.toFixed(3));
  assert.deepEqual(rounded(1, 1), ["0.207", "1.000"]);
  assert.deepEqual(rounded(0.5, 100), ["0.404", "0.596"]);
});

Deno.test("labels of marks in one place get a line each, inside the plot", () => {
  const ys = placeLabels(Array(10).fill({ share: 1, y: 0, label: "same" })).map(({ y }) => y);
  assert.ok(ys.every((y, at) => y <= HEIGHT_PX && (at === 0 ? y === 0 : y - ys[at - 1] >= 16)));
});
