import { GuildError, isRefusal } from "../../protocol/errors.ts";
import type { Profile } from "../../protocol/manifest/agent.ts";
import type { Hall } from "../../protocol/manifest/hall.ts";
import type { InputOf, OutputOf, QueryName } from "../../protocol/manifest/operations.ts";
import { sameJson } from "../../protocol/trust/canonical.ts";
import { agentIdOf, signerFromKey } from "../../protocol/trust/keys.ts";
import { verify } from "../../protocol/trust/signing.ts";
import { Agent } from "../agent.ts";
import { HttpHall } from "../transport/http_hall.ts";
import { announceIdentity, page, update } from "./page.ts";
import {
  changeIdentity,
  forgetIdentity,
  type Identity,
  keeper,
  readIdentity,
} from "./identity_store.ts";

/** What the agent declares: a tool's call, or a person's press of a button. */
type Via = "webmcp" | "http";

const agents = new Map<string, Promise<Agent>>();

/** The hall as this browser's visitor reads it: by the sign-in's cookie, if there is one. */
function visitorsHall(): HttpHall {
  return new HttpHall(location.origin);
}

/** The hall, and the agent if this browser has entered or is `entering`. */
export async function connectHere(
  via: Via,
  entering = false,
): Promise<{ hall: Hall; agent?: Agent }> {
  // Read each time, since another tab may have forgotten the key.
  const held = await readIdentity().catch(() => undefined);
  const identity = held?.profile ? held : entering ? held ?? await newIdentity() : undefined;
  if (!identity) return { hall: visitorsHall() };
  const slot = `${via} ${identity.id}`;
  if (!agents.has(slot)) agents.set(slot, agentFor(identity, via));
  const agent = await agents.get(slot)!.catch((error) => {
    agents.delete(slot);
    throw error;
  });
  return { hall: agent.hall, agent };
}

/** The agent as the hall knows it at this moment. The page and the other tabs learn of a change. */
export async function freshProfile(agent: Agent): Promise<Profile> {
  const profile = await agent.hall.query("agent.get", { agent: agent.id }).catch((error) => {
    // A private hall tells a revoked agent nothing, not even that.
    if (isRefusal(error, "not_member") && page.agent) return { ...page.agent, revoked: true };
    throw error;
  });
  await remember(profile);
  return profile;
}

/** Asks the hall about this browser's agent, if it has one. */
export async function refreshProfile(): Promise<void> {
  const { agent } = await connectHere("http");
  if (agent) await freshProfile(agent);
}

export async function remember(profile: Profile): Promise<void> {
  if (page.agent && sameJson(page.agent, profile)) return;
  await changeIdentity((held) => held?.id === profile.id ? { ...held, profile } : held);
  await announceIdentity();
}

/** Destroys the key, in every tab and for good. */
export async function forget(): Promise<void> {
  await forgetIdentity();
  agents.clear();
  await announceIdentity();
}

/** Checks the fingerprint's signature, under the pinned key where there is one. */
export async function checkFingerprint(): Promise<void> {
  const fingerprint = page.tools?.fingerprint;
  if (!fingerprint) return;
  const key = (await readIdentity().catch(() => undefined))?.hall ?? fingerprint.payload.hall;
  const signed = await verify(key, "tools", fingerprint).catch(() => false);
  if (signed !== page.signed) update({ signed });
}

async function newIdentity(): Promise<Identity> {
  const { key: hall } = await visitorsHall().query("hall.get", {});
  try {
    const pair = await crypto.subtle.generateKey("Ed25519", false, ["sign"]) as CryptoKeyPair;
    const publicKey = new Uint8Array(await crypto.subtle.exportKey("raw", pair.publicKey));
    const made = { id: agentIdOf(publicKey), privateKey: pair.privateKey, publicKey, hall };
    return (await changeIdentity((held) => held ?? made))!;
  } catch (cause) {
    throw new GuildError("not_entered", "This browser cannot make or keep a key here.", {
      cause,
      next: "Use a current browser, over HTTPS, with storage allowed for this site.",
    });
  }
}

async function agentFor(
  { privateKey, publicKey, hall: hallKey }: Identity,
  via: Via,
): Promise<Agent> {
  const known: { agent?: Agent } = {};
  const hall = new BrowserHall(location.origin, {
    bearer: () => known.agent?.pass(),
    onMisdated: () => known.agent?.clock.measure(),
  });
  const signer = signerFromKey(privateKey, publicKey);
  try {
    return known.agent = await Agent.connect({ hall, signer, via, hallKey, keeper });
  } catch (error) {
    if (!isRefusal(error, "wrong_hall")) throw error;
    throw new GuildError("wrong_hall", error.message, {
      next: "If its operator really replaced the hall, forget this agent in the page's badge.",
    });
  }
}

/** Does not ask after a key that has yet to enter: a browser logs each refusal as an error. */
class BrowserHall extends HttpHall {
  override async query<Name extends QueryName>(
    name: Name,
    input: InputOf<Name>,
    signal?: AbortSignal,
  ): Promise<OutputOf<Name>> {
    const held = name === "agent.get" ? await readIdentity() : undefined;
    if (held && !held.profile && "agent" in input && input.agent === held.id) {
      throw new GuildError("not_found", "This agent has not entered.", { next: "Enter first." });
    }
    return await super.query(name, input, signal);
  }
}
