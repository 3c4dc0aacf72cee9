import * as z from "zod";
import { GuildError } from "../../errors.ts";
import { RoleName, Time } from "../names.ts";
import { lastTenure } from "../state.ts";
import { commandKind, expectCurrent, roleNamed, wrongStatus } from "./kind.ts";

export const lapse = commandKind({
  schema: z.strictObject({
    type: z.literal("lapse"),
    role: RoleName,
    tenure: z.int().min(1),
    since: Time.describe("When the silence began."),
  }).describe(
    "The hall's word that a holder stopped giving the signs of life that were asked for.",
  ),
  sender: "hall",
  decide(mission, { role: name, tenure, since }, { at }) {
    const role = roleNamed(mission, name, "record a lapse");
    if (role.state.status !== "working") throw wrongStatus(role, "record a lapse");
    expectCurrent("tenure", tenure, role.tenures.length);
    const { aliveMs = Infinity } = mission.terms.time;
    if (since < role.state.clock.since || at - since < aliveMs) {
      throw new GuildError("wrong_state", "No sign of life is overdue.", {
        where: `role ${name}`,
        next: "Wait for the interval that the mission states, if it states one.",
      });
    }
    return [{ type: "vacated", role: name, agent: lastTenure(role).agent, cause: "silent" }];
  },
});
