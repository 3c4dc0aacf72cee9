import { GuildError } from "../../protocol/errors.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { PROTOCOL_VERSION } from "../../protocol/manifest/operations.ts";
import { badSignature } from "../../protocol/mission/chain.ts";
import { eligibilityOf } from "../../protocol/mission/eligibility.ts";
import { stepsKnownTo } from "../../protocol/mission/next.ts";
import { RoleTerms } from "../../protocol/mission/terms.ts";
import { viewOf } from "../../protocol/mission/view.ts";
import { parse } from "../../protocol/parse.ts";
import { Digest } from "../../protocol/trust/digest.ts";
import type { AgentId } from "../../protocol/trust/keys.ts";
import { type Purpose, type Signed, verify } from "../../protocol/trust/signing.ts";
import { FEATURE_VERSIONS } from "../../protocol/versions.ts";
import type { Actors } from "../assemble.ts";
import { LOG_HANDLERS } from "../log/handlers.ts";
import { batchMissions, batchNames } from "../mission/batches.ts";
import { eventsKnownTo } from "../guests/older_clients.ts";
import { readInbox } from "../mission/inbox.ts";
import { readReceipt } from "../mission/receipts.ts";
import { OWNER_HANDLERS } from "../agents/owner_handlers.ts";
import { candidateOf } from "../agents/registry.ts";
import { sendCommand } from "../mission/send.ts";
import { readSeveral } from "../mission/several_files.ts";
import type { Caller } from "./callers.ts";
import { chargeEnter, chargeRemoval, chargeSignOfLife, chargeUpload } from "./charge_quotas.ts";
import { storedInputs } from "../mission/shared_inputs.ts";
import { bytesIn } from "../mission/uploads.ts";
import type { Handlers } from "./handler.ts";
import type { User } from "./quotas.ts";

/** Which actors answer each of the manifest's operations. */
export const HANDLERS: Handlers = {
  ...LOG_HANDLERS,
  ...OWNER_HANDLERS,

  "hall.get": ({ context, quotas }, _input, { version }) =>
    Promise.resolve({
      protocols: [PROTOCOL_VERSION],
      rulesVersion: version,
      features: FEATURE_VERSIONS,
      key: context.signer.id,
      private: context.private,
      scan: context.scan,
      now: context.now(),
      limits: LIMITS,
      quotas: quotas.limits,
    }),

  "mission.list": ({ board }, query, { version }) => board.list(query, version),

  "mission.recent": ({ recent }, query, { version }) => recent.list(query, version),

  async "mission.get"({ missions, registry }, { mission, agent }, { version }) {
    const { chain, files } = await missions.read(mission);
    const profile = agent && await registry.find(agent);
    const view = await viewOf(
      chain,
      await files.shownPosting(),
      files.read,
      profile && candidateOf(profile),
    );
    const signers = chain.events.map(({ command }) => command.payload.signer);
    const checkers = view.roles.flatMap(({ checks }) => checks.map(({ by }) => by));
    const next = stepsKnownTo(version, view.next);
    return { ...view, next, agents: await registry.profiles([...signers, ...checkers]) };
  },

  async "mission.events"({ missions }, { mission, from, limit }, { version }) {
    const events = eventsKnownTo(version, (await missions.read(mission)).chain);
    return { events: events.slice(from, from + limit), more: from + limit < events.length };
  },

  async "file.several"({ missions }, { mission, digests }) {
    const named = digests.split(",").map((digest) => Digest.parse(digest));
    return { contents: await readSeveral(missions, mission, named) };
  },

  async "mission.helpers"({ missions, presence }, { mission: id }) {
    const mission = (await missions.read(id)).chain.mission!;
    const roles = mission.terms.roles.map(async (role) => (
      { role: role.name, active: await presence.active(eligibilityOf(mission, role)) }
    ));
    return { roles: await Promise.all(roles) };
  },

  async "mission.receipt"({ context, missions }, { mission }) {
    const issued = await readReceipt(context.store, mission);
    if (issued) return issued.receipt;
    await missions.read(mission);
    throw new GuildError("wrong_state", "The mission has not closed, so it has no receipt yet.", {
      where: `mission ${mission}`,
      next: "Follow the mission until it closes.",
    });
  },

  async "mission.removals"({ missions, removals }, { mission }) {
    await missions.read(mission);
    return { removals: await removals.list(mission) };
  },

  "batch.list": ({ context }, query) => batchNames(context.store, query),

  async "batch.get"({ context, registry }, query) {
    const page = await batchMissions(context.store, query);
    const named = page.missions.flatMap((
      { holder, waits },
    ) => [holder, ...waits.map(({ agent }) => agent)]);
    return { ...page, agents: await registry.profiles(named.filter((id) => id !== undefined)) };
  },

  async "batch.inputs"({ context }, query) {
    return { stored: await storedInputs(context.store, query) };
  },

  "agent.get": ({ registry }, { agent }) => registry.get(agent),

  "agent.inbox": async (actors, { agent, ...paging }, { version }) =>
    await readInbox(actors, [await actors.registry.get(agent)], paging, version),

  "agent.list": ({ registry }, query) => registry.withCards(query),

  async "agent.active"({ presence }, { skills, helpers, requester }) {
    const named = helpers === "anyone" || helpers === "owned" ? helpers : helpers.split(",");
    return {
      active: await presence.active({
        skills: parse(RoleTerms.shape.skills, skills.split(","), "The skills"),
        helpers: named,
        judges: requester ? [requester] : [],
        barred: [],
      }),
    };
  },

  "agent.wait": ({ board }, query, { version, signal }) => board.wait(query, version, signal),

  async "agent.enter"(actors, { profile }, { caller, version }) {
    const { isNew } = await chargeEnter(actors, caller, profile.payload.signer);
    const entered = await actors.registry.enter(profile, version);
    if (isNew && !entered.owner) actors.conduct.sawNewGuest(caller.address);
    return entered;
  },

  async "file.upload"(actors, input, { caller }) {
    const user = await signingUser(actors, "upload", input.upload, caller);
    chargeUpload(actors, user, bytesIn(input.upload.payload.files));
    return await actors.uploads.store(input);
  },

  "mission.send": sendCommand,

  async "file.remove"(actors, { tombstone }, { caller }) {
    const user = await signingUser(actors, "removal", tombstone, caller);
    chargeRemoval(actors, user);
    return await actors.removals.remove(tombstone);
  },

  async "role.alive"(actors, { sign }, { caller }) {
    const user = await signingUser(actors, "alive", sign, caller);
    chargeSignOfLife(actors, user);
    return { until: await actors.signsOfLife.hear(sign.payload) };
  },

  async "outage.declare"({ context, outages }, { outage }) {
    if (!await verify(context.signer.id, "outage", outage)) throw badSignature("outage");
    return await outages.declare(outage.payload);
  },
};

/** Whom to charge for a dated request. Throws unless it verifies and its signer may still act. */
async function signingUser(
  { registry }: Actors,
  purpose: Purpose,
  signed: Signed<{ hall: AgentId; signer: AgentId; at: number }>,
  caller: Caller,
): Promise<User> {
  await registry.verifyDated(purpose, signed);
  const agent = signed.payload.signer;
  const { owner } = (await registry.authorize(agent)).profile;
  return { ...caller, agent, owner };
}
