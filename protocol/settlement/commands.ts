import * as z from "zod";
import { GuildError, invalid } from "../errors.ts";
import { limitsOf } from "../limits.ts";
import {
  type Act,
  commandKind,
  expectCurrent,
  expectRoom,
  LOOK_AGAIN,
} from "../mission/commands/kind.ts";
import { CommandId, StepName } from "../mission/names.ts";
import type { Mission, Settling } from "../mission/state.ts";
import { Digest } from "../trust/digest.ts";
import { ActionName } from "./declaration.ts";
import { canFollow, canUnwind, type JournalEntry, turnsOf } from "./journal.ts";
import { Guarantee } from "./plan.ts";
import { isLeased, planDigestOf } from "./settling.ts";
import { Move, Statement } from "./statement.ts";

const coordinator = CommandId.describe("Names one tab or process, for the lease.");

export const settle = commandKind({
  schema: z.strictObject({
    type: z.literal("settle"),
    coordinator,
    plan: Digest,
    guarantee: Guarantee,
  })
    .describe("Consent to the plan and its guarantee, and take the lease to carry it out."),
  sender: "requester",
  decide(mission, { coordinator, plan, guarantee }, { at }) {
    const settling = settlingOf(mission);
    expectCurrent("plan", plan, planDigestOf(mission));
    expectCurrent("guarantee", guarantee, mission.terms.settlement!.guarantee);
    if (settling.lease?.coordinator !== coordinator) expectNoLease(settling, at);
    expectRoom(
      settling.leases,
      limitsOf(mission.terms).leases,
      "starts of a settlement",
      "Cancel, which closes it as it stands.",
    );
    return [{ type: "consented", coordinator }];
  },
});

export const intend = commandKind({
  schema: z.strictObject({
    type: z.literal("intend"),
    coordinator,
    plan: Digest,
    step: StepName,
    key: z.string().max(100).describe("The site's key, so that no other site can be given this."),
    action: ActionName,
    move: Move,
    input: Digest.describe("Of the step's arguments, with each output as its digest."),
  }).describe("Record a call to a site, before it is made. The site is shown this command."),
  sender: "requester",
  decide(mission, { coordinator, plan, step, key, action, move }, act) {
    const { journal } = leased(mission, coordinator);
    expectCurrent("plan", plan, planDigestOf(mission));
    if (!turnsOf(journal).some((turn) => turn.step === step && turn.move === move)) {
      throw wrongState(`The plan does not call for "${move}" of ${step} now.`);
    }
    const entry = journal.entries.find((each) => each.step.name === step)!;
    expectCurrent<string>(
      "site and action",
      `${key} ${action}`,
      `${entry.step.key} ${entry.step.action}`,
    );
    expectRoom(
      entry.intents,
      limitsOf(mission.terms).stepIntents,
      "calls for one step",
      "Cancel, which closes it as it stands.",
    );
    if (entry.step.kind === "irreversible" && move === "execute") expectHeld(journal.entries, act);
    return [{ type: "intended", step, move, intent: act.digest }];
  },
});

export const record = commandKind({
  schema: z.strictObject({ type: z.literal("record"), statement: Statement })
    .describe("Record a site's signed answer to the newest intent of a step."),
  sender: "requester",
  decide(mission, { statement: { payload: { plan, step, intent, effect } } }) {
    const entry = settlingOf(mission).journal.entries.find((each) => each.step.name === step);
    expectCurrent("plan", plan, planDigestOf(mission));
    if (!entry?.open) throw wrongState(`No call about ${step} waits for an answer.`);
    expectCurrent("intent", intent, entry.open.intent);
    if (!canFollow(entry, effect)) {
      const message = `cannot be "${effect}" for a ${entry.step.kind} step that was ${
        entry.effect ?? "not begun"
      }`;
      throw invalid("The statement", [{ where: "effect", message }]);
    }
    return [{ type: "stated", step, effect }];
  },
});

export const unwind = commandKind({
  schema: z.strictObject({ type: z.literal("unwind"), coordinator })
    .describe("Turn a settlement round, for good, while nothing final can have happened."),
  sender: "requester",
  decide(mission, { coordinator }) {
    if (!canUnwind(leased(mission, coordinator).journal)) {
      throw wrongState("It cannot be turned round now.");
    }
    return [{ type: "unwinding" }];
  },
});

export function expectNoLease(settling: Settling, at: number): void {
  if (!isLeased(settling, at)) return;
  throw new GuildError("wrong_state", "Another tab or process is settling this mission.", {
    next: "Wait for it to finish, or for its lease to run out.",
    retryAfterMs: settling.lease!.until - at,
  });
}

function settlingOf({ settling }: Mission): Settling {
  if (settling) return settling;
  throw wrongState("The mission is not settling.");
}

/** A lease that has run out still serves its holder, until another takes it. */
function leased(mission: Mission, coordinator: string): Settling {
  const settling = settlingOf(mission);
  if (settling.lease?.coordinator === coordinator) return settling;
  throw wrongState(
    settling.lease ? "Another tab or process has taken over." : "Nobody has consented.",
  );
}

function expectHeld(entries: readonly JournalEntry[], { at }: Act): void {
  const lapsed = entries.find(({ heldUntil }) => heldUntil !== undefined && heldUntil <= at);
  if (lapsed) {
    throw wrongState(
      `The hold of ${lapsed.step.name} has lapsed, so the point of no return is closed.`,
    );
  }
}

function wrongState(message: string): GuildError {
  return new GuildError("wrong_state", message, { where: "settlement", next: LOOK_AGAIN });
}
