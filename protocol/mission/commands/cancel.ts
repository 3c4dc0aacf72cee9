import * as z from "zod";
import { GuildError } from "../../errors.ts";
import { expectNoLease } from "../../settlement/commands.ts";
import { closedAsItStands } from "../../settlement/settling.ts";
import { closed } from "../facts.ts";
import { NoteRef } from "../names.ts";
import { commandKind } from "./kind.ts";

export const cancel = commandKind({
  schema: z.strictObject({ type: z.literal("cancel"), text: NoteRef.optional() })
    .describe("End the mission. Work that is already delivered is still checked and credited."),
  sender: "requester",
  decide({ id, stage, settling }, _body, { at }) {
    if (settling?.lease) {
      expectNoLease(settling, at);
      return [closedAsItStands(settling)];
    }
    if (stage.phase !== "working") return [closed("requester_cancelled")];
    if (!stage.cancelled) return [{ type: "cancelled" }];
    throw new GuildError("wrong_state", "The mission is cancelled already.", {
      where: `mission ${id}`,
      next: "Wait: it closes once the delivered work has been checked.",
    });
  },
});
