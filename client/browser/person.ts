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

/**
 * The agent that acts for the person. If there is none, it enters. An owner who is signed in acts
 * under their own name, so for them it is paired first, as it must be in a private hall.
 */
export async function personsAgent(): Promise<Agent> {
  const [{ agent }, owner] = await Promise.all([connectHere("http", true), signedInOwner()]);
  const profile = (await readIdentity())?.profile && await freshProfile(agent!);
  if (profile?.revoked) {
    throw new GuildError("revoked", "This browser's agent has been revoked.", {
      next: "Forget it, in the badge at the top of the page, and try again.",
    });
  }
  if (owner && profile?.owner && profile.owner !== owner) {
    const message =
      `You are signed in as ${owner}, but this browser's agent is ${profile.owner}'s.`;
    throw new GuildError("wrong_state", message, {
      next: "Forget it, in the badge at the top of the page, or sign out on the account page.",
    });
  }
  if (!profile?.owner && (owner || agent!.info.private)) await pair();
  else if (!profile) await remember(await agent!.enter(DEFAULT_NAME, []));
  return agent!;
}

/** The agent as it is, for what the badge changes about it. */
async function heldAgent(): Promise<Agent> {
  return (await connectHere("http")).agent ?? await personsAgent();
}

/** Makes the agent an owner's: the one who made `code`, or else the one who is signed in. */
export async function pair(code?: string): Promise<void> {
  const { agent } = await connectHere("http", true);
  const before = (await readIdentity())?.profile && await freshProfile(agent!);
  const chosen = before?.name === DEFAULT_NAME ? undefined : before?.name;
  const name = chosen ?? (code ? undefined : await signedInOwner()) ?? DEFAULT_NAME;
  code ??= (await asOwner<{ secret: string }>({ do: "pair" })).secret;
  await remember(await agent!.enter(name, before?.skills ?? [], { code, card: before?.card }));
}

export async function rename(name: string): Promise<void> {
  const agent = await heldAgent();
  const { skills, card } = await freshProfile(agent);
  await remember(await agent.enter(parse(AgentName, name.trim(), "The name"), skills, { card }));
}

const NameAndSkills = z.object({
  name: z.string().trim().pipe(AgentName),
  skills: z.array(TypedSkill).min(1, "Tick or type at least one skill.").max(LIMITS.agentSkills),
});

/** Gives the agent this name and these skills, in place of those that it had. */
export async function declareSkills(name: string, skills: readonly string[]): Promise<void> {
  const declared = parse(NameAndSkills, { name, skills }, "The form");
  const agent = await personsAgent();
  const { card } = await freshProfile(agent);
  await remember(await agent.enter(declared.name, declared.skills, { card }));
}

/** An owner's act: it rests on the sign-in, and the agent's key has no part in it. */
export async function setAutonomy(on: boolean): Promise<void> {
  const agent = await heldAgent();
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
