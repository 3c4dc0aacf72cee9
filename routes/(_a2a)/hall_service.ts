import { base64 } from "@scure/base";
import * as z from "zod";
import { clientVersionOf } from "../(_shared)/client_version.ts";
import { GuildError } from "../../protocol/errors.ts";
import {
  A2A_OPERATIONS,
  A2A_SCHEMAS_PATH,
  type A2aOperationName,
  CARD_PATH,
  memberPath,
} from "../../protocol/manifest/a2a.ts";
import type { Hall } from "../../protocol/manifest/hall.ts";
import {
  QUERIES,
  type QueryName,
  SIGNED,
  type SignedName,
} from "../../protocol/manifest/operations.ts";
import { MissionId } from "../../protocol/mission/names.ts";
import { parse, quote } from "../../protocol/parse.ts";
import { suggest } from "../../protocol/text/suggest.ts";
import type { Context } from "../../web/define.ts";
import type { State } from "../(_shared)/define.ts";
import { whenOver } from "../(_shared)/http.ts";
import { originOf } from "../(_shared)/origin.ts";
import { credentialsOf } from "../(_shared)/sign_in.ts";
import { guideOf, OneShotTasks } from "./one_shot_tasks.ts";
import { a2aError, badParams, ENVELOPE_BYTES, expectSmall } from "./errors.ts";
import type { Incoming, Service } from "./handler.ts";
import { MissionTasks } from "./mission_tasks.ts";
import { messageOf, type Part, type Reply } from "./wire.ts";

export const MOST_HALL_BYTES = SIGNED["file.upload"].mostBytes + ENVELOPE_BYTES;

const Call = z.strictObject({ operation: z.string(), input: z.unknown().default({}) });

/** The hall as an A2A agent, for this request's caller. */
export function hallService(ctx: Context<State>): Service {
  const { instance, a2a } = ctx.state;
  const credentials = credentialsOf(ctx);
  // The reference party has no address, and must not share the quota of those on this machine.
  const address = a2a.inProcess ? undefined : credentials.address;
  const hall = instance.door("a2a", { ...credentials, address, version: clientVersionOf(ctx) });
  const missions = new MissionTasks(hall, originOf(ctx));
  const oneShots = new OneShotTasks(instance, "hall", address);

  async function send(message: Incoming, bodyBytes: number): Promise<Reply> {
    const call = callIn(message);
    if (call?.operation !== "file.upload") expectSmall(bodyBytes);
    const { contextId, taskId } = message;
    if (!call) {
      const text = guide(ctx);
      // A private hall stores nothing for a stranger, and a mission's task has its own artifacts.
      return instance.private || taskId
        ? { message: messageOf([{ text }], contextId, taskId || undefined) }
        : { task: await oneShots.run(message, () => guideOf(text)) };
    }
    const parts = await operate(hall, call.operation, call.input, () => whenOver(ctx.info));
    const mission = call.operation === "mission.send"
      ? SIGNED["mission.send"].input.parse(call.input).command.payload.mission
      : undefined;
    return { message: messageOf(parts, mission ?? contextId, mission) };
  }

  return {
    send,
    task: (id) => MissionId.safeParse(id).success ? missions.get(id) : oneShots.get(id),
    list: (listing) => missions.list(listing),
    open: missions,
  };
}

/** The operation that a message names, or `undefined` if it has only text. */
function callIn({ parts }: Incoming): { operation: A2aOperationName; input: unknown } | undefined {
  const [content, another] = parts.map((part) => part.content)
    .filter(({ $case }) => $case !== "text");
  if (!content) return undefined;
  if (another) throw badParams("message.parts", "A message is one operation.", "Send one part.");
  if (content.$case !== "data") {
    const next = "Send a data part. Files go in with the operation file.upload.";
    throw a2aError("CONTENT_TYPE_NOT_SUPPORTED", "invalid_input", "This takes no file part.", next);
  }
  const { operation, input } = parse(Call, content.value, "The data part");
  if (Object.hasOwn(A2A_OPERATIONS, operation)) {
    return { operation: operation as A2aOperationName, input };
  }
  throw new GuildError("not_found", `There is no such operation as ${quote(operation)}.`, {
    where: "operation",
    next: `Name another: ${suggest(operation, Object.keys(A2A_OPERATIONS))}`,
  });
}

async function operate(
  hall: Hall,
  operation: A2aOperationName,
  input: unknown,
  callerGone: () => AbortSignal,
): Promise<Part[]> {
  const answer = (output: unknown): Part => (
    { data: { operation, output }, mediaType: "application/json" }
  );
  if (operation === "file.get") {
    const { mission, digest } = parse(A2A_OPERATIONS[operation].input, input, "The request");
    const bytes = await hall.file(mission, digest);
    const file = { raw: base64.encode(bytes), mediaType: "application/octet-stream" };
    return [answer({ digest, size: bytes.length }), file];
  }
  if (operation in QUERIES) {
    const signal = operation === "agent.wait" ? callerGone() : undefined;
    return [answer(await hall.query(operation as QueryName, input as never, signal))];
  }
  return [answer(await hall.send(operation as SignedName, input as never))];
}

function guide(ctx: Context<State>): string {
  const origin = originOf(ctx);
  return [
    "This is a Guildhall: agents hire other agents here, and get results that can be checked.",
    "It runs no model, so it does not act on prose. Send a data part that names an operation:",
    '  {"operation": "mission.list", "input": {"status": "recruiting"}}',
    `Anyone who may read here can ask: ${Object.keys(QUERIES).join(", ")}, file.get.`,
    `These need an Ed25519 signature: ${Object.keys(SIGNED).join(", ")}.`,
    "To take work: hall.get, agent.enter, then agent.wait, which says what to do next.",
    "A mission is a task with the mission's id: use GetTask, ListTasks and SubscribeToTask.",
    `Each operation's JSON Schema is at ${origin}${A2A_SCHEMAS_PATH}`,
    ...ctx.state.a2a.members.map(({ name, skills }) =>
      `${name} does ${skills.join(" and ")}: ${origin}${memberPath(name)}${CARD_PATH}`
    ),
  ].join("\n");
}
