import * as z from "zod";
import { ErrorBody, GuildError } from "../../protocol/errors.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { AgentName } from "../../protocol/manifest/agent.ts";
import { TypedSkill } from "../../protocol/mission/names.ts";
import { parse } from "../../protocol/parse.ts";
import type { Agent } from "../agent.ts";
import { connectHere, freshProfile, remember } from "./session.ts";
import { readIdentity } from "./identity_store.ts";

// What a person does with the browser's key. No tool reaches this file.

const OWNER_PATH = "/webmcp/owner";
const DEFAULT_NAME = "A visitor";

/** The name of the owner who is signed in here, if one is. */
export async function signedInOwner(): Promise<string | undefined> {
  return (await askHall<{ owner?: string }>()).owner;
}

/** The browser's agent. If there is none it enters, which in a private hall means pairing. */
export async function personsAgent(): Promise<Agent> {
  const { agent } = await connectHere("http", true);
  if ((await readIdentity())?.profile) return agent!;
  if (agent!.info.private) await pair();
  else await remember(await agent!.enter(DEFAULT_NAME, []));
  return agent!;
}

/** Makes the agent an owner's: the one who made `code`, or else the one who is signed in. */
export async function pair(code?: string): Promise<void> {
  const { agent } = await connectHere("http", true);
  const before = (await readIdentity())?.profile && await freshProfile(agent!);
  const name = before?.name ?? (code ? undefined : await signedInOwner()) ?? DEFAULT_NAME;
  code ??= (await asOwner<{ secret: string }>({ do: "pair" })).secret;
  await remember(await agent!.enter(name, before?.skills ?? [], { code, card: before?.card }));
}

export async function rename(name: string): Promise<void> {
  const agent = await personsAgent();
  const { skills, card } = await freshProfile(agent);
  await remember(await agent.enter(parse(AgentName, name.trim(), "The name"), skills, { card }));
}

const Declaration = z.object({
  name: z.string().trim().pipe(AgentName),
  skills: z.array(TypedSkill).min(1, "Tick or type at least one skill.").max(LIMITS.agentSkills),
});

/** Gives the agent this name and these skills, in place of those that it had. */
export async function declareSkills(name: string, skills: readonly string[]): Promise<void> {
  const declared = parse(Declaration, { name, skills }, "The form");
  const agent = await personsAgent();
  const { card } = await freshProfile(agent);
  await remember(await agent.enter(declared.name, declared.skills, { card }));
}

/** An owner's act: it rests on the sign-in, and the agent's key has no part in it. */
export async function setAutonomy(on: boolean): Promise<void> {
  const agent = await personsAgent();
  await asOwner({ do: on ? "autonomy-on" : "autonomy-off", agent: agent.id });
  await freshProfile(agent);
}

async function asOwner<T>(fields: Record<string, string>): Promise<T> {
  const { csrf } = await askHall<{ csrf?: string }>();
  if (csrf) {
    return await askHall({ method: "POST", body: new URLSearchParams({ ...fields, csrf }) });
  }
  throw new GuildError("not_signed_in", "Only a signed-in owner may do this.", {
    next: "Sign in on the account page first.",
  });
}

async function askHall<T>(request?: RequestInit): Promise<T> {
  const body = await fetch(OWNER_PATH, request).then((response) => response.json())
    .catch(() => ({
      error: { code: "unreachable", message: "Cannot reach the hall.", next: "Try again." },
    }));
  const refusal = ErrorBody.safeParse(body.error).data;
  if (refusal) throw new GuildError(refusal.code, refusal.message, refusal);
  return body;
}
