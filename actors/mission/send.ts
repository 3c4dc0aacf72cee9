import { GuildError, isRefusal } from "../../protocol/errors.ts";
import type { OutputOf, ParsedOf } from "../../protocol/manifest/operations.ts";
import { type VerifiedCommand, verifyCommand } from "../../protocol/mission/chain.ts";
import { nextSteps } from "../../protocol/mission/next.ts";
import { draftOf, type Party } from "../../protocol/mission/state.ts";
import { refuseExposures, scanCommand } from "../../protocol/safety/boundary.ts";
import type { Call } from "../api/handler.ts";
import { admit, restsOnUploads } from "./admission.ts";
import type { Actors } from "../assemble.ts";
import { type AuthorizedAgent, candidateOf } from "../agents/registry.ts";
import { FileStore } from "../runtime/file_store.ts";
import { busy } from "../runtime/store.ts";

/** A command's road: signature, revocation and quota, safety, mailbox, commit, acknowledgement. */
export async function sendCommand(
  actors: Actors,
  { command: signed, note }: ParsedOf<"mission.send">,
  call: Call,
): Promise<OutputOf<"mission.send">> {
  const { context, registry } = actors;
  const { signer } = signed.payload;
  const command = await verifyCommand(context.signer.id, signed);
  // A read would wait behind the commit under way, so the signer's record comes from memory. The
  // command's own commit checks it, and any other answer stands only once a read has confirmed it.
  for (let authorized = registry.lastAuthorized(signer) ?? await registry.authorize(signer);;) {
    try {
      return await sendAs(actors, authorized, { command, note }, call);
    } catch (error) {
      if (!(error instanceof GuildError)) throw error;
      const fresh = await registry.authorize(signer);
      if (fresh.check.versionstamp === authorized.check.versionstamp) throw error;
      authorized = fresh;
    }
  }
}

async function sendAs(
  actors: Actors,
  { profile, check }: AuthorizedAgent,
  { command, note }: { command: VerifiedCommand; note: string | undefined },
  { transport, caller: { address } }: Call,
): Promise<OutputOf<"mission.send">> {
  const { context, missions, registry } = actors;
  const { signed } = command;
  const { mission: id, signer, body } = signed.payload;
  const sender = { agent: signer, owner: profile.owner };
  const arrival = { transport, owner: profile.owner };
  const confirm = async (): Promise<void> => {
    if ((await registry.authorize(signer)).check.versionstamp === check.versionstamp) return;
    throw busy("The signer's record has changed.");
  };

  // A command that is in the chain gets its first answer for nothing, since anyone who can read the
  // chain can send it.
  let isNew = await missions.run(
    id,
    async (actor) =>
      restsOnUploads(body) ? !await actor.send(command, arrival) : !actor.eventOf(command),
  );
  using _roles = !isNew ? undefined : await charge(actors, command, sender, address)
    .catch(async (error) => {
      // Another instance may have taken the command, or this one while it was being charged for.
      if (!isRefusal(error, "rate_limited")) throw error;
      await missions.run(id, async (actor) => {
        await actor.catchUp();
        if (!actor.eventOf(command)) throw error;
      });
      isNew = false;
      return undefined;
    });
  if (isNew) refuseExposures(scanCommand(signed.payload));
  const extraWrites = isNew
    ? await admit(context, { id, fileStore: new FileStore(context.store, id) }, body, note)
    : undefined;

  // The commit checks the signer's record, so that no command lands after its revocation.
  let tries = 0;
  return await missions.run(id, async (actor) => {
    const acknowledgement = (await actor.send(
      command,
      arrival,
      extraWrites && (async () => {
        if (tries++ > 0) await confirm();
        const { checks = [], writes } = await extraWrites();
        return { checks: [...checks, check], writes };
      }),
    ))!;
    const { events, mission } = actor.chain;
    const wasResent = events[acknowledgement.payload.seq]!.command !== signed;
    if (wasResent) await confirm();
    return { acknowledgement, next: nextSteps(mission!, candidateOf(profile)) };
  });
}

/** Spends the command's quota, and keeps room for the roles that it would take. */
async function charge(
  { missions, board, quotas }: Actors,
  { signed, digest: request }: VerifiedCommand,
  sender: Party,
  address: string | undefined,
): Promise<Disposable | undefined> {
  const { mission: id, body } = signed.payload;
  quotas.spend(body.type === "post" ? "post" : "command", { address, request, ...sender });
  if (body.type !== "accept" && body.type !== "claim") return undefined;
  const split = body.type === "accept"
    ? draftOf((await missions.read(id)).chain.mission!)?.pact.split ?? []
    : [{ helper: sender.agent }];
  const more = split.filter(({ helper }) => helper === sender.agent).length;
  if (more === 0) return undefined;
  return await quotas.holdRoles(sender, more, (holder) => board.rolesHeld(holder));
}
