import * as z from "zod";
import { invalid } from "../../errors.ts";
import { LIMITS } from "../../limits.ts";
import { quote } from "../../parse.ts";
import { sameJson } from "../../trust/canonical.ts";
import { Delivery } from "../facts.ts";
import { RoleName } from "../names.ts";
import { lastTenure } from "../state.ts";
import { UsageReport } from "../usage.ts";
import { commandKind, expectCurrent, heldRole, reportedUsage, wrongStatus } from "./kind.ts";

export const submit = commandKind({
  schema: z.strictObject({
    type: z.literal("submit"),
    role: RoleName,
    tenure: z.int().min(1),
    attempt: z.int().min(1),
    outputs: z.array(Delivery).min(1).max(LIMITS.roleOutputs),
    usage: UsageReport,
  }).describe("Deliver all of a role's outputs, which spends an attempt. Upload them first."),
  sender: "anyone",
  decide(mission, body, act) {
    const role = heldRole(mission, body, act, "submit");
    if (role.state.status !== "working") throw wrongStatus(role, "submit");
    expectCurrent("attempt", body.attempt, lastTenure(role).attempts + 1);
    const due = role.terms.outputs.map(({ name }) => name);
    if (!sameJson(body.outputs.map(({ name }) => name).sort(), due.toSorted())) {
      const message = `must be exactly ${due.map(quote).join(", ")}; send each of them once`;
      throw invalid("The submission", [{ where: "outputs", message }]);
    }
    const { outputs, usage } = body;
    return [{
      type: "submitted",
      role: body.role,
      submission: act.digest,
      outputs,
      ...reportedUsage(mission, usage),
    }];
  },
});
