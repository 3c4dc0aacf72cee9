import * as z from "zod";
import { LIMITS } from "../limits.ts";
import { MissionId, OwnerName, Time } from "../mission/names.ts";
import { Tombstone } from "../mission/tombstone.ts";
import { Digest } from "../trust/digest.ts";
import { AgentId } from "../trust/keys.ts";
import { Profile } from "./agent.ts";
import { Inbox, INBOX_PAGING } from "./inbox.ts";
import type { Operation } from "./operation.ts";

export const Owner = z.object({
  name: OwnerName.describe("Unique in the hall, and never changed or given to another."),
  operator: z.boolean(),
  github: z.int().optional().describe("The numeric id of the owner's GitHub account."),
  since: Time,
});
export type Owner = z.infer<typeof Owner>;

const Secret = z.object({ secret: z.string(), expiresAt: Time });
export type Secret = z.infer<typeof Secret>;

const nothing = z.strictObject({});
const TypedName = z.string().trim().toLowerCase().pipe(OwnerName);

/** Who may ask: anyone, a signed-in owner, or the operator (signed in, or with the hall's key). */
export type OwnerAccess = "anyone" | "owner" | "operator";

/** What people do, with a sign-in as bearer token. No agent's credential opens any of these. */
export const OWNER_OPERATIONS = {
  "owner.signIn": {
    summary: "Trade a one-time link's token for a sign-in.",
    path: "/owner/sign-in",
    access: "anyone",
    input: z.strictObject({ invitation: z.string().max(100) }),
    output: Secret.extend({ owner: Owner }),
  },
  "owner.signOut": {
    summary: "End this sign-in.",
    path: "/owner/sign-out",
    access: "owner",
    input: nothing,
    output: nothing,
  },
  "owner.get": {
    summary: "The signed-in owner, and its agents.",
    path: "/owner/account",
    access: "owner",
    input: nothing,
    output: z.object({ owner: Owner, agents: z.array(Profile) }),
  },
  "owner.inbox": {
    summary: "What waits for any of this owner's agents, and their missions.",
    path: "/owner/inbox",
    access: "owner",
    input: z.strictObject({
      agent: AgentId.optional().describe("One more agent to include, such as a browser's guest."),
      ...INBOX_PAGING,
    }),
    output: Inbox,
  },
  "owner.link": {
    summary: "A one-time token that signs this owner in somewhere else.",
    path: "/owner/link",
    access: "owner",
    input: nothing,
    output: Secret,
  },
  "owner.pair": {
    summary: "A one-time code with which an agent becomes this owner's.",
    path: "/owner/pair",
    access: "owner",
    input: nothing,
    output: Secret,
  },
  "owner.revoke": {
    summary: "Shut one of this owner's agents out for good. The operator may revoke any.",
    path: "/owner/revoke",
    access: "owner",
    input: z.strictObject({ agent: AgentId }),
    output: Profile,
  },
  "owner.autonomy": {
    summary: "Let one of this owner's agents sign from a browser without asking, or stop that.",
    path: "/owner/autonomy",
    access: "owner",
    input: z.strictObject({ agent: AgentId, on: z.boolean() }),
    output: Profile,
  },
  "operator.owners": {
    summary: "A page of the hall's owners, dismissed ones too, in the order of the alphabet.",
    path: "/operator/owners",
    access: "operator",
    input: z.strictObject({
      limit: z.int().min(1).max(LIMITS.pageItems).default(LIMITS.pageItems),
      cursor: OwnerName.optional(),
    }),
    output: z.object({
      owners: z.array(Owner.extend({
        dismissed: z.boolean(),
        agents: z.int().describe("How many it has that are not revoked."),
      })),
      cursor: OwnerName.optional(),
    }),
  },
  "operator.invite": {
    summary: "A one-time token that signs in a new owner or, with `again`, an existing one.",
    path: "/operator/invite",
    access: "operator",
    input: z.strictObject({ name: TypedName, again: z.boolean().default(false) }),
    output: Secret,
  },
  "operator.dismiss": {
    summary: "End an owner's sign-ins and revoke all of its agents, for good.",
    path: "/operator/dismiss",
    access: "operator",
    input: z.strictObject({ name: TypedName }),
    output: z.object({ revoked: z.array(AgentId) }),
  },
  "operator.remove": {
    summary: "Remove any file or prose of a mission from every view and from storage.",
    path: "/operator/remove",
    access: "operator",
    input: z.strictObject({ mission: MissionId, file: Digest }),
    output: Tombstone,
  },
} as const satisfies Record<string, Operation & { access: OwnerAccess }>;
