import { GuildError } from "../protocol/errors.ts";
import { LIMITS } from "../protocol/limits.ts";
import {
  type OperationName,
  type OutputOf,
  type ParsedOf,
  PROTOCOL_VERSION,
} from "../protocol/manifest/operations.ts";
import { badSignature, verifyCommand } from "../protocol/mission/chain.ts";
import type { Transport } from "../protocol/mission/command.ts";
import { gateOf } from "../protocol/mission/eligibility.ts";
import { nextSteps } from "../protocol/mission/next.ts";
import { viewOf } from "../protocol/mission/view.ts";
import { parseJson } from "../protocol/parse.ts";
import { RULES_VERSION } from "../protocol/rules/kinds.ts";
import { type Envelope, verify } from "../protocol/trust/signing.ts";
import { admit, restsOnUploads } from "./admission.ts";
import type { Board } from "./board.ts";
import type { Context } from "./context.ts";
import { receiptKey } from "./mission/actor.ts";
import type { Missions } from "./mission/missions.ts";
import type { Outages } from "./outages.ts";
import { candidateOf, type Registry } from "./registry.ts";
import { readBlob } from "./runtime/blobs.ts";
import { Shelf } from "./runtime/shelf.ts";
import type { Uploads } from "./uploads.ts";

export interface Actors {
  readonly context: Context;
  readonly missions: Missions;
  readonly registry: Registry;
  readonly board: Board;
  readonly uploads: Uploads;
  readonly outages: Outages;
}

/** What a door knows of a call besides its input. */
export interface Call {
  readonly transport: Transport;
  readonly signal: AbortSignal;
}

type Handlers = {
  readonly [Name in OperationName]: (
    actors: Actors,
    input: ParsedOf<Name>,
    call: Call,
  ) => Promise<OutputOf<Name>>;
};

/** Which actors answer each of the manifest's operations. */
export const HANDLERS: Handlers = {
  "hall.get": ({ context }) =>
    Promise.resolve({
      protocols: [PROTOCOL_VERSION],
      rulesVersion: RULES_VERSION,
      key: context.signer.id,
      private: false,
      now: context.now(),
      limits: LIMITS,
    }),

  "mission.list": ({ board }, query) => board.list(query),

  async "mission.get"({ missions, registry }, { mission, agent }) {
    const { chain, files } = await missions.read(mission);
    const profile = agent && await registry.find(agent);
    const view = await viewOf(
      chain,
      await files.posting(),
      files.read,
      profile && candidateOf(profile),
    );
    const signers = chain.events.map(({ command }) => command.payload.signer);
    const checkers = view.roles.flatMap(({ checks }) => checks.map(({ by }) => by));
    return { ...view, agents: await registry.profiles([...signers, ...checkers]) };
  },

  async "mission.events"({ missions }, { mission, from, limit }) {
    const { events } = (await missions.read(mission)).chain;
    return { events: events.slice(from, from + limit), more: from + limit < events.length };
  },

  async "mission.helpers"({ missions, registry }, { mission: id }) {
    const mission = (await missions.read(id)).chain.mission!;
    const roles = mission.terms.roles.map(async (role) => (
      { role: role.name, active: await registry.active(gateOf(mission, role)) }
    ));
    return { roles: await Promise.all(roles) };
  },

  async "mission.receipt"({ context, missions }, { mission }) {
    const bytes = await readBlob(context.store, receiptKey(mission));
    if (bytes) return parseJson(bytes, "The stored receipt") as Envelope;
    await missions.read(mission);
    throw new GuildError("wrong_state", "The mission has not closed, so it has no receipt yet.", {
      where: `mission ${mission}`,
      next: "Follow the mission until it closes.",
    });
  },

  async "agent.get"({ registry }, { agent }) {
    const profile = await registry.find(agent);
    if (profile) return profile;
    throw new GuildError("not_found", `No agent ${agent} has entered this hall.`, {
      where: "agent",
      next: "Check the id.",
    });
  },

  "agent.wait": ({ board }, query, { signal }) => board.wait(query, signal),

  "agent.enter": ({ registry }, { profile }) => registry.enter(profile),

  async "file.upload"({ registry, uploads }, input) {
    await registry.verifyDated("upload", input.upload);
    await registry.entered(input.upload.payload.signer);
    return await uploads.store(input);
  },

  async "mission.send"({ context, missions, registry }, { command: signed, note }, { transport }) {
    const { mission: id, signer, body } = signed.payload;
    const command = await verifyCommand(context.signer.id, signed);
    const profile = await registry.entered(signer);
    const arrival = { transport, owner: profile.owner };
    if (restsOnUploads(body)) await missions.run(id, (actor) => actor.send(command, arrival));
    const baggage = await admit(context, { id, shelf: new Shelf(context.store, id) }, body, note);
    return await missions.run(id, async (actor) => ({
      acknowledgement: (await actor.send(command, arrival, baggage))!,
      next: nextSteps(actor.chain.mission!, candidateOf(profile)),
    }));
  },

  async "outage.declare"({ context, outages }, { outage }) {
    if (!await verify(context.signer.id, "outage", outage)) throw badSignature("outage");
    return await outages.declare(outage.payload);
  },
};
