import * as z from "zod";
import { LIMITS } from "../limits.ts";
import { Card } from "../mission/card.ts";
import { MissionId } from "../mission/names.ts";
import { Step } from "../mission/next.ts";
import { AgentId } from "../trust/keys.ts";
import { Profiles } from "./agent.ts";

export const BoardCursor = z.string()
  .regex(/^\d{1,16}-[a-z2-7]{20}$/, "must come from an earlier page");

/** The fields that an agent's and an owner's request share. */
export const INBOX_PAGING = {
  limit: z.coerce.number<number>().int().min(0).max(LIMITS.pageItems).default(20)
    .describe("The most missions to give. With 0 the answer only counts the duties."),
  cursor: BoardCursor.optional().describe("Continues the missions, and not the duties."),
};

/** What waits for one or more agents, and the missions that they have a part in. */
export const Inbox = z.object({
  count: z.int().describe("How many duties there are, whether or not they are listed."),
  duties: z.array(
    Step.omit({ duty: true }).extend({ mission: MissionId, title: z.string(), agent: AgentId }),
  ).describe(`The ${LIMITS.pageItems} most urgent. A question has its mission's next deadline.`),
  missions: z.array(Card.extend({ title: z.string() }))
    .describe("Posted, applied to or worked on, newest first. Short pages may have a cursor."),
  cursor: z.string().optional(),
  agents: Profiles,
});
export type Inbox = z.infer<typeof Inbox>;
