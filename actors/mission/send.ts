import { GuildError, isRefusal } from "../../protocol/errors.ts";
import type { OutputOf, ParsedOf } from "../../protocol/manifest/operations.ts";
import type { Acknowledgement } from "../../protocol/mission/acknowledgement.ts";
import { type Arrival, type VerifiedCommand, verifyCommand } from "../../protocol/mission/chain.ts";
import { nextSteps, stepsKnownTo } from "../../protocol/mission/next.ts";
import { refuseExposures, scanCommand } from "../../protocol/safety/boundary.ts";
import { type AuthorizedAgent, candidateOf } from "../agents/registry.ts";
import { chargeCommand } from "../api/charge_quotas.ts";
import type { Call } from "../api/handler.ts";
import type { Actors } from "../assemble.ts";
import { clientWrite } from "../guests/client_versions.ts";
import { expectTurn } from "../guests/turns.ts";
import { FileStore } from "../runtime/file_store.ts";
import { busy } from "../runtime/store.ts";
import type { ExtraWrites, MissionActor } from "./actor.ts";
import { admit, restsOnUploads } from "./admission.ts";
import { expectOneEntry } from "./contests.ts";
import type { Posting } from "../../protocol/mission/posting_schema.ts";

type Sent = OutputOf<"mission.send">;

/** A command whose signature holds, under one reading of its signer's record. */
interface CommandRequest {
  readonly command: VerifiedCommand;
  readonly note: string | undefined;
  readonly sender: AuthorizedAgent;
  readonly call: Call;
}

/** Takes a command through signature, revocation, precheck, quota, safety scan and commit. */
export async function sendCommand(
  actors: Actors,
  { command: signed, note }: ParsedOf<"mission.send">,
  call: Call,
): Promise<Sent> {
  const { context, registry } = actors;
  const { signer } = signed.payload;
  const command = await verifyCommand(context.signer.id, signed);
  // A read would wait behind the commit under way, so the signer's record comes from memory. The
  // command's own commit checks it, and any other answer stands only once a read has confirmed it.
  for (let sender = registry.lastAuthorized(signer) ?? await registry.authorize(signer);;) {
    try {
      const sent = await send(actors, { command, note, sender, call });
      return { ...sent, next: stepsKnownTo(call.version, sent.next) };
    } catch (error) {
      if (!(error instanceof GuildError)) throw error;
      const fresh = await registry.authorize(signer);
      if (fresh.check.versionstamp === sender.check.versionstamp) throw error;
      sender = fresh;
    }
  }
}

async function send(actors: Actors, request: CommandRequest): Promise<Sent> {
  // A command that is in the chain gets its first answer for nothing, since anyone who can read the
  // chain can send it.
  if (await precheck(actors, request) === "stored") return await answerAgain(actors, request);
  const { command, note, sender: { profile }, call } = request;
  const { mission: id, body } = command.signed.payload;
  using charged = new DisposableStack();
  try {
    const party = { agent: profile.id, owner: profile.owner };
    charged.use(await chargeCommand(actors, command, party, call.caller.address));
    if (!party.owner && (body.type === "apply" || body.type === "claim")) {
      actors.conduct.sawGuest(party.agent, call.caller.address);
      await expectTurn(actors, (await actors.missions.read(id)).chain, body, party);
    }
  } catch (error) {
    // Another instance may have taken the command, or this one while it was being charged for.
    if (!isRefusal(error, "rate_limited") || !await isStored(actors, command)) throw error;
    return await answerAgain(actors, request);
  }
  refuseExposures(scanCommand(command.signed.payload, actors.context.scan));
  const fileStore = new FileStore(actors.context.store, id);
  const posted = async (): Promise<Posting> => (await actors.missions.read(id)).files.posting();
  const admitted = await admit(
    actors.context,
    { id, signer: profile.id, fileStore, posted },
    body,
    note,
  );
  return await commit(actors, request, admitted);
}

/** Only a command whose uploads must be read is worth deciding twice. Any other is looked up. */
function precheck({ missions }: Actors, request: CommandRequest): Promise<"new" | "stored"> {
  const { command } = request;
  const { mission, body } = command.signed.payload;
  return missions.run(mission, async (actor) => {
    if (restsOnUploads(body)) return await actor.precheck(command, arrivalOf(request));
    return actor.eventOf(command) ? "stored" : "new";
  });
}

/** The commit checks the signer's record, so that no command lands after its revocation. */
function commit(actors: Actors, request: CommandRequest, admitted: ExtraWrites): Promise<Sent> {
  const { command, sender, call } = request;
  const { body, signer } = command.signed.payload;
  const joins = body.type === "post" || body.type === "apply" || body.type === "claim";
  const client = joins ? [clientWrite(signer, call.version)] : [];
  const extra = ({ chain }: MissionActor): ExtraWrites => ({
    async transaction() {
      const { checks = [], writes } = await admitted.transaction();
      const entry = body.type === "apply" || body.type === "claim"
        ? await expectOneEntry(actors.context.store, chain.mission!, signer)
        : [];
      return { checks: [...checks, ...entry, sender.check], writes: [...writes, ...client] };
    },
    async recheck(): Promise<void> {
      await expectUnchanged(actors, sender);
      await admitted.recheck?.();
    },
  });
  return actors.missions.run(command.signed.payload.mission, async (actor) => {
    const acknowledgement = await actor.commit(command, arrivalOf(request), extra(actor));
    const wasResent = actor.chain.events[acknowledgement.payload.seq]!.command !== command.signed;
    if (wasResent) await expectUnchanged(actors, sender);
    return answer(actor, sender, acknowledgement);
  });
}

function answerAgain(actors: Actors, { command, sender }: CommandRequest): Promise<Sent> {
  return actors.missions.run(command.signed.payload.mission, async (actor) => {
    await expectUnchanged(actors, sender);
    return answer(actor, sender, await actor.acknowledgeStored(command));
  });
}

function answer(
  { chain }: MissionActor,
  { profile }: AuthorizedAgent,
  acknowledgement: Acknowledgement,
): Sent {
  return { acknowledgement, next: nextSteps(chain.mission!, candidateOf(profile)) };
}

function isStored({ missions }: Actors, command: VerifiedCommand): Promise<boolean> {
  return missions.run(command.signed.payload.mission, async (actor) => {
    await actor.catchUp();
    return actor.eventOf(command) !== undefined;
  });
}

/** Reads the signer's record, where no commit has vouched for the one in memory. */
async function expectUnchanged({ registry }: Actors, sender: AuthorizedAgent): Promise<void> {
  const { check } = await registry.authorize(sender.profile.id);
  if (check.versionstamp !== sender.check.versionstamp) {
    throw busy("The signer's record has changed.");
  }
}

function arrivalOf({ call, sender }: CommandRequest): Omit<Arrival, "at"> {
  return { transport: call.transport, owner: sender.profile.owner };
}
