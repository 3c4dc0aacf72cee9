import { critic } from "../support/story.ts";
import { caught, edited } from "./caught.ts";
import { logOf, otherLeaf } from "./forger.ts";

for (
  const [kind, forged] of Object.entries({
    "inflated points": { receipt: ({ roles }) => roles[0].earned = 100 },
    "a party dropped from the receipt": { receipt: ({ roles }) => roles[0].holders.shift() },
    "a default wiped from the receipt": {
      receipt: ({ roles }) => roles[0].holders[0].left = "released",
    },
    "credit moved to another agent": {
      receipt: ({ roles }) => roles[0].holders[1].agent = critic.agent,
    },
    "credit moved to another skill": { receipt: ({ roles }) => roles[0].skills = ["writing"] },
    "another owner than the chain's": { receipt: ({ requester }) => requester.owner = "cat" },
    "another outcome": { receipt: (predicate) => predicate.outcome = "failed" },
    "real work marked as a drill": { receipt: (predicate) => predicate.drill = true },
    "another output as the subject": {
      receipt: (_, { subject }) => subject[1].digest = subject[2].digest,
    },
    "a receipt under another key": { signer: critic.signer },
  })
) {
  caught(kind, "receipt_differs", "receipt", async (f, lie) => {
    await f.eventful();
    return f.dossier(lie(forged));
  });
}

caught(
  "a receipt that is not in the log",
  "not_logged",
  "log",
  edited(async (dossier, f) => {
    dossier.log = await (await logOf(f.leaves.with(1, otherLeaf("instead")))).proof(1);
  }),
);
caught("a proof for another place", "not_logged", "log", edited(({ log }) => void log.index--));
caught(
  "a checkpoint that the hall did not sign",
  "not_logged",
  "log",
  edited(({ log }) => {
    log.checkpoint = log.checkpoint.replace("\n3\n", "\n4\n");
  }),
);
