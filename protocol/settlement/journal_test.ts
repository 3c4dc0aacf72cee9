import assert from "node:assert/strict";
import { intended, newJournal, stated } from "./journal.ts";

/** What a site has broken after answering each `[move, effect]` for one step of `kind`. */
function broken(kind, ...calls) {
  const start = newJournal({ steps: [{ name: "step", kind, lifetimeMs: 1000 }] });
  return calls.reduce(
    (journal, [move, effect]) => {
      const asked = intended(journal, { step: "step", move }, "intent", 0);
      return effect ? stated(asked, "step", effect, 0) : asked;
    },
    start,
  ).entries[0].broke;
}

Deno.test("a site that makes a step final without being asked has broken its word", () => {
  const held = ["reserve", "held"];
  assert.equal(broken("reservable", held, ["cancel", "confirmed"]), "cancel");
  assert.equal(broken("reservable", held, ["cancel"], ["status", "confirmed"]), "cancel");
  assert.equal(broken("irreversible", ["status", "done"]), "execute");
});

Deno.test("a site that did as asked, and whose answer was lost, has not", () => {
  const held = ["reserve", "held"];
  assert.equal(broken("reservable", held, ["confirm"], ["status", "confirmed"]), undefined);
  assert.equal(broken("irreversible", ["execute"], ["status", "done"]), undefined);
});
