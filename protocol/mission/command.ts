import * as z from "zod";
import { intend, record, settle, unwind } from "../settlement/commands.ts";
import { Digest } from "../trust/digest.ts";
import { AgentId } from "../trust/keys.ts";
import { signedSchema } from "../trust/signing.ts";
import { abandon } from "./commands/abandon.ts";
import { accept } from "./commands/accept.ts";
import { apply } from "./commands/apply.ts";
import { cancel } from "./commands/cancel.ts";
import { claim } from "./commands/claim.ts";
import { deadline } from "./commands/deadline.ts";
import { decline } from "./commands/decline.ts";
import { grant } from "./commands/grant.ts";
import { guard } from "./commands/guard.ts";
import { lapse } from "./commands/lapse.ts";
import { outage } from "./commands/outage.ts";
import { post } from "./commands/post.ts";
import { propose } from "./commands/propose.ts";
import { release } from "./commands/release.ts";
import { say } from "./commands/say.ts";
import { select } from "./commands/select.ts";
import { submit } from "./commands/submit.ts";
import { verdict } from "./commands/verdict.ts";
import { withdraw } from "./commands/withdraw.ts";
import { CommandId, MissionId } from "./names.ts";

export const COMMANDS = {
  post,
  apply,
  withdraw,
  select,
  propose,
  accept,
  submit,
  verdict,
  release,
  claim,
  say,
  grant,
  cancel,
  settle,
  intend,
  record,
  unwind,
  deadline,
  outage,
  abandon,
  lapse,
  decline,
  guard,
} as const;

type CommandType = keyof typeof COMMANDS;
type BodySchema = (typeof COMMANDS)[CommandType]["schema"];

export const Body = z.discriminatedUnion(
  "type",
  Object.values(COMMANDS).map((kind) => kind.schema) as [BodySchema],
);
export type Body = z.infer<typeof Body>;
export type BodyOf<Type extends CommandType> = Extract<Body, { type: Type }>;

/** The ways to a hall. `local` is the hall's own process. */
export const Transport = z.enum(["http", "mcp", "mcp-stdio", "webmcp", "a2a", "local"]);
export type Transport = z.infer<typeof Transport>;

export const Command = z.strictObject({
  hall: AgentId,
  mission: MissionId,
  signer: AgentId,
  id: CommandId.describe("Chosen by the signer. Sending the same command again is safe."),
  seen: z.strictObject({ seq: z.int().min(0), hash: Digest }).nullable()
    .describe("The newest event that the signer has verified. Null for a post."),
  via: Transport.describe("The transport, as the signer declares it."),
  body: Body,
});
export type Command = z.infer<typeof Command>;

export const SignedCommand = signedSchema(Command);
export type SignedCommand = z.infer<typeof SignedCommand>;
