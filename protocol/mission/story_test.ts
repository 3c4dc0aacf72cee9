import assert from "node:assert/strict";
import {
  accept,
  apply,
  given,
  hall,
  posted,
  propose,
  scribe,
  timeUp,
  withdraw,
} from "../../tests/support/story.ts";
import { storyOf } from "./story.ts";

function told(signer, ...beats) {
  const { facts } = given(posted(), apply(scribe), beats);
  const command = { payload: { hall: hall.agent, signer: signer.agent, body: {} } };
  return storyOf({ command, facts }, () => "Scribe");
}

Deno.test("a helper that withdrew, or signed a counter in vain, is not blamed for not signing", () => {
  assert.deepEqual(told(scribe, withdraw(scribe)), [
    "Scribe withdrew from the draft. Recruiting resumes.",
  ]);
  assert.deepEqual(told(hall, propose(scribe, { points: 1 }), accept(scribe), timeUp()), [
    "The draft was not signed in time. Dropped: Scribe. Recruiting resumes.",
  ]);
});
