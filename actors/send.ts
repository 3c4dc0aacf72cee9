import type { OutputOf, ParsedOf } from "../protocol/manifest/operations.ts";
import { verifyCommand } from "../protocol/mission/chain.ts";
import type { Body } from "../protocol/mission/command.ts";
import type { MissionId } from "../protocol/mission/names.ts";
import { nextSteps } from "../protocol/mission/next.ts";
import { draftOf, type Party } from "../protocol/mission/state.ts";
import { refuseExposures, scanCommand } from "../protocol/safety/boundary.ts";
import { admit, restsOnUploads } from "./admission.ts";
import type { Actors } from "./assemble.ts";
import type { Call } from "./operations.ts";
import { candidateOf } from "./registry.ts";
import { Shelf } from "./runtime/shelf.ts";

/** A command's road: signature, revocation and quota, safety, mailbox, commit, acknowledgement. */
export async function sendCommand(
  actors: Actors,
  { command: signed, note }: ParsedOf<"mission.send">,
  { transport, caller: { address } }: Call,
): Promise<OutputOf<"mission.send">> {
  const { context, missions, registry, quotas } = actors;
  const { mission: id, signer, body } = signed.payload;
  const command = await verifyCommand(context.signer.id, signed);
  let standing = await registry.acting(signer);
  const { profile } = standing;
  const sender = { agent: signer, owner: profile.owner };
  const arrival = { transport, owner: profile.owner };

  // A command that is in the chain already gets its first answer, and costs no quota of posts.
  const isNew = !restsOnUploads(body) ||
    !await missions.run(id, (actor) => actor.send(command, arrival));
  quotas.spend(body.type === "post" && isNew ? "post" : "command", { address, ...sender });
  refuseExposures(scanCommand(signed.payload));
  await expectRoomForRoles(actors, id, body, sender);
  const baggage = isNew
    ? await admit(context, { id, shelf: new Shelf(context.store, id) }, body, note)
    : undefined;

  // The commit checks the signer's record, so that no command lands after its revocation.
  let tries = 0;
  return await missions.run(id, async (actor) => ({
    acknowledgement: (await actor.send(
      command,
      arrival,
      baggage && (async () => {
        if (tries++ > 0) standing = await registry.acting(signer);
        const { checks = [], writes } = await baggage();
        return { checks: [...checks, standing.check], writes };
      }),
    ))!,
    next: nextSteps(actor.chain.mission!, candidateOf(profile)),
  }));
}

async function expectRoomForRoles(
  { missions, board, quotas }: Actors,
  id: MissionId,
  body: Body,
  sender: Party,
): Promise<void> {
  if (body.type !== "accept" && body.type !== "claim") return;
  const split = body.type === "accept"
    ? draftOf((await missions.read(id)).chain.mission!)?.pact.split
    : undefined;
  const more = split ? split.filter(({ helper }) => helper === sender.agent).length : 1;
  if (more > 0) await quotas.expectRoles(sender, more, (holder) => board.rolesHeld(holder, id));
}
