import { GuildError, invalid, isRefusal } from "../../protocol/errors.ts";
import type { OutputOf, ParsedOf } from "../../protocol/manifest/operations.ts";
import type { Acknowledgement } from "../../protocol/mission/acknowledgement.ts";
import { type Arrival, type VerifiedCommand, verifyCommand } from "../../protocol/mission/chain.ts";
import { needsOf } from "../../protocol/mission/guard.ts";
import { nextSteps, stepsKnownTo } from "../../protocol/mission/next.ts";
import { refuseExposures, scanCommand } from "../../protocol/safety/boundary.ts";
import { type AuthorizedAgent, candidateOf } from "../agents/registry.ts";
import { chargeCommand, chargeUpload } from "../api/charge_quotas.ts";
import type { Call } from "../api/handler.ts";
import type { Actors } from "../assemble.ts";
import { clientWrite } from "../guests/client_versions.ts";
import { expectAcknowledgeable, expectNobodyStranded } from "../guests/older_clients.ts";
import { expectTurn } from "../guests/turns.ts";
import { FileStore } from "../runtime/file_store.ts";
import { busy } from "../runtime/store.ts";
import type { ExtraWrites, MissionActor } from "./actor.ts";
import { admit, restsOnUploads } from "./admission.ts";
import { bytesIn } from "./uploads.ts";
import { expectOneEntry } from "./contests.ts";
import type { Posting } from "../../protocol/mission/posting_schema.ts";

/** A sender that lacks more events than this reads them in pages. */
const MOST_EVENTS = 16;

type Sent = OutputOf<"mission.send">;

/** A command whose signature holds, under one reading of its signer's record. */
interface CommandRequest {
  readonly command: VerifiedCommand;
  readonly given: ParsedOf<"mission.send">;
  readonly sender: AuthorizedAgent;
  readonly call: Call;
}

/** Takes a command through signature, revocation, precheck, quota, safety scan and commit. */
export async function sendCommand(
  actors: Actors,
  given: ParsedOf<"mission.send">,
  call: Call,
): Promise<Sent> {
  const { context, registry } = actors;
  const { signer } = given.command.payload;
  const command = await verifyCommand(context.signer.id, given.command);
  // A read would wait behind the commit under way, so the signer's record comes from memory. The
  // command's own commit checks it, and any other answer stands only once a read has confirmed it.
  for (let sender = registry.lastAuthorized(signer) ?? await registry.authorize(signer);;) {
    try {
      return await send(actors, { command, given, sender, call });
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
  const { command, given: { note, files }, sender: { profile }, call } = request;
  const { mission: id, body } = command.signed.payload;
  using charged = new DisposableStack();
  try {
    const party = { agent: profile.id, owner: profile.owner };
    charged.use(await chargeCommand(actors, command, party, call.caller.address));
    if (files) {
      const user = { ...party, address: call.caller.address, request: `${command.digest} files` };
      chargeUpload(actors, user, bytesIn(files));
    }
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
  const posted = async (): Promise<Posting> =>
    (await actors.missions.readUnless(id, () => true)).files.posting();
  if (files && !restsOnUploads(body)) {
    throw invalid("The request", [{ where: "files", message: "go only with a post or a submit" }]);
  }
  const carried = files &&
    await actors.uploads.carried(
      files,
      profile.id,
      body.type === "post" ? undefined : await posted(),
    );
  const admitted = await admit(
    actors.context,
    { id, signer: profile.id, fileStore, posted, carried, vetter: actors.vetter },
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
      await expectNobodyStranded(actors.context.store, chain.mission, body, call.version);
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
    committed: admitted.committed,
  });
  return actors.missions.run(command.signed.payload.mission, async (actor) => {
    const acknowledgement = await actor.commit(command, arrivalOf(request), extra(actor));
    const wasResent = actor.chain.events[acknowledgement.payload.seq]!.command !== command.signed;
    if (wasResent) await expectUnchanged(actors, sender);
    return answer(actor, request, acknowledgement);
  });
}

function answerAgain(actors: Actors, request: CommandRequest): Promise<Sent> {
  const { command, sender } = request;
  return actors.missions.run(command.signed.payload.mission, async (actor) => {
    await expectUnchanged(actors, sender);
    return answer(actor, request, await actor.acknowledgeStored(command));
  });
}

function answer(
  { chain }: MissionActor,
  { sender, given, call: { version } }: CommandRequest,
  acknowledgement: Acknowledgement,
): Sent {
  expectAcknowledgeable(version, chain, acknowledgement.payload.seq);
  const { from } = given;
  const mission = chain.mission!;
  const next = stepsKnownTo(version, nextSteps(mission, candidateOf(sender.profile)));
  const end = acknowledgement.payload.seq + 1;
  // Anyone can send a stored command again, and on a private hall only a member may read events.
  const isOwn = chain.events[end - 1]!.command === given.command;
  const bringsEvents = from !== undefined && isOwn && end - from <= MOST_EVENTS &&
    needsOf(mission).rulesVersion <= version;
  return { acknowledgement, next, ...bringsEvents && { events: chain.events.slice(from, end) } };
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
