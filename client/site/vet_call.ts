import { base64 } from "@scure/base";
import * as z from "zod";
import { GuildError, invalid } from "../../protocol/errors.ts";
import { badSignature } from "../../protocol/mission/chain.ts";
import type { BodyOf } from "../../protocol/mission/command.ts";
import { FileRef } from "../../protocol/mission/names.ts";
import { parse, vetJson } from "../../protocol/parse.ts";
import { SiteCall } from "../../protocol/settlement/call.ts";
import { type Digest, digestOfFile, digestOfJson } from "../../protocol/trust/digest.ts";
import type { AgentId } from "../../protocol/trust/keys.ts";
import { verify } from "../../protocol/trust/signing.ts";
import type { SiteTool } from "./actions.ts";

const SUBJECT = "The call";
const Output = FileRef.extend({ output: z.string() });

/** A call that its requester signed for this very tool, and that its hall has journalled. */
export interface VettedCall {
  readonly requester: AgentId;
  readonly intent: Digest;
  readonly body: BodyOf<"intend">;
  readonly journalled: SiteCall["acknowledgement"]["payload"];
  readonly input: Record<string, unknown>;
  readonly files: Map<string, Uint8Array>;
}

/** Throws a `GuildError` unless every part of the call is what the signed intent names. */
export async function vetCall(given: unknown, key: AgentId, tool: SiteTool): Promise<VettedCall> {
  vetJson(given, SUBJECT);
  const call = parse(SiteCall, given, SUBJECT);
  const { signer, hall, mission, body } = call.intent.payload;
  if (body.type !== "intend") throw fault("intent", 'is not an "intend" command');
  if (!await verify(signer, "command", call.intent)) throw badSignature("intent");
  if (body.key !== key) throw fault("intent", "names another site's key");
  if (body.action !== tool.action || body.move !== tool.move) {
    throw fault("intent", `is to ${body.move} ${body.action}; call the tool declared for that`);
  }

  const intent = digestOfJson(call.intent.payload);
  const journalled = call.acknowledgement.payload;
  if (journalled.hall !== hall || journalled.mission !== mission || journalled.command !== intent) {
    throw fault("acknowledgement", "is of another command");
  }
  if (!await verify(hall, "acknowledgement", call.acknowledgement)) {
    throw badSignature("acknowledgement");
  }

  const begins = body.move === "reserve" || body.move === "execute";
  const input = begins ? call.input ?? {} : {};
  if (begins && digestOfJson(input) !== body.input) throw fault("input", "is not the intent's");
  return { requester: signer, intent, body, journalled, input, files: await filesOf(input, call) };
}

async function filesOf(input: object, { files }: SiteCall): Promise<Map<string, Uint8Array>> {
  const byField = new Map<string, Uint8Array>();
  // Many fields may name one large file, which is decoded once.
  const decoded = new Map<Digest, Uint8Array>();
  for (const [field, value] of Object.entries(input)) {
    const { data: file } = Output.safeParse(value);
    if (!file) continue;
    const bytes = decoded.get(file.digest) ?? await decode(files?.[file.digest], file.digest);
    if (bytes?.length !== file.size) throw fault("files", `lacks the bytes of ${file.digest}`);
    decoded.set(file.digest, bytes);
    byField.set(field, bytes);
  }
  return byField;
}

async function decode(text: string | undefined, digest: Digest): Promise<Uint8Array | undefined> {
  try {
    const bytes = base64.decode(text!);
    return await digestOfFile(bytes) === digest ? bytes : undefined;
  } catch {
    return undefined;
  }
}

function fault(where: string, message: string): GuildError {
  return invalid(SUBJECT, [{ where, message }]);
}
