import * as z from "zod";
import { GuildError } from "../../errors.ts";
import { limitsOf } from "../../limits.ts";
import { pauseMs } from "../evolve.ts";
import { Time } from "../names.ts";
import { clocksOf, type Mission } from "../state.ts";
import { commandKind } from "./kind.ts";

export const Outage = z.strictObject({ from: Time, to: Time });
export type Outage = z.infer<typeof Outage>;

export const outage = commandKind({
  schema: z.strictObject({ type: z.literal("outage"), ...Outage.shape })
    .describe("The hall's word that it was away. Deadlines move by the time that they lost."),
  sender: "hall",
  decide(mission, body, { at }) {
    const credit = outageCredit(mission, body, at);
    if (credit) return [{ type: "paused", ...credit }];
    throw new GuildError("wrong_state", "That outage moves none of the mission's deadlines.", {
      where: `mission ${mission.id}`,
      next: "Leave it off this mission's record.",
    });
  },
});

/** The part of an outage that counts for a mission at time `at`: begun, new, and within the caps. */
export function outageCredit(
  mission: Mission,
  { from, to }: Outage,
  at: number,
): Outage | undefined {
  const start = Math.max(from, mission.outageUntil, mission.postedAt);
  const end = Math.min(
    to,
    from + limitsOf(mission.terms).outageMs,
    start + limitsOf(mission.terms).missionOutageMs - mission.used.outageMs,
  );
  const credit = { from: start, to: end };
  const moves = clocksOf(mission).some((clock) => pauseMs(clock, credit) > 0);
  return start <= at && moves ? credit : undefined;
}
