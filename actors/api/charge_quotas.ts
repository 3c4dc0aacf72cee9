// Every charge to a quota is made here. `quotas.ts` has the amounts, and does the counting.
import type { OwnerOperationName } from "../../protocol/manifest/operations.ts";
import type { VerifiedCommand } from "../../protocol/mission/chain.ts";
import { draftOf, type Mission, type Party } from "../../protocol/mission/state.ts";
import type { AgentId } from "../../protocol/trust/keys.ts";
import type { Actors } from "../assemble.ts";
import type { DraftKind, User } from "./quotas.ts";

/** However small, an upload costs this much of the quota. */
const LEAST_UPLOAD_MIB = 1 / 16;

/** An agent that has entered before may do so again in a full hall, to finish its missions. */
export async function chargeEnter(
  { quotas, registry, space }: Actors,
  user: User,
  agent: AgentId,
): Promise<{ isNew: boolean }> {
  quotas.spend("enter", user);
  const isNew = !await registry.find(agent);
  if (isNew) await space.expectRoom("new");
  return { isNew };
}

/** Looking is free: pages do it all the time, and it guesses at no secret. */
const FREE: readonly OwnerOperationName[] = ["owner.get", "owner.inbox", "operator.owners"];

export function chargeOwnerOperation(
  { quotas }: Actors,
  name: OwnerOperationName,
  address: string | undefined,
): void {
  if (!FREE.includes(name)) quotas.spend("account", { address });
}

/** Charges an address for costly work that no signature stands behind, such as a dry run. */
export function chargeUnsignedCheck({ quotas }: Actors, address: string | undefined): void {
  quotas.spend("check", { address });
}

export function chargeUpload({ quotas }: Actors, user: User, bytes: number): void {
  quotas.spend("uploadMiB", user, Math.max(bytes / 2 ** 20, LEAST_UPLOAD_MIB));
}

export function chargeRemoval({ quotas }: Actors, user: User): void {
  quotas.spend("command", user);
}

/** Signs have a quota of their own, so that an agent's other requests cannot cost it a role. */
export function chargeSignOfLife({ quotas }: Actors, user: User): void {
  quotas.spend("alive", user);
}

/** Counts a wait or a stream as open, until the result is disposed of. */
export function chargeOpenWait({ quotas }: Actors, user: User): Disposable {
  return quotas.holdOpen(user);
}

/** Refuses a guest's application while it has `held` drafts of this kind to sign. */
export function chargeUnsignedDrafts(
  { quotas }: Actors,
  kind: DraftKind,
  guest: AgentId,
  held: number,
): void {
  quotas.expectFewDrafts(kind, guest, held);
}

/** Charges for a command. The roles that it would take count until the result is disposed of. */
export async function chargeCommand(
  { missions, board, quotas, space }: Actors,
  { signed, digest: request }: VerifiedCommand,
  sender: Party,
  address: string | undefined,
): Promise<Disposable | undefined> {
  const { mission: id, body } = signed.payload;
  // A full store takes every other command, since those are how a mission ends.
  if (body.type === "post") await space.expectRoom("new");
  else if (body.type === "say") await space.expectRoom("open");
  quotas.spend(body.type === "post" ? "post" : "command", { address, request, ...sender });
  if (body.type !== "accept" && body.type !== "claim") return undefined;
  // A digest names one split for good, so memory that has this draft need not be brought up to date.
  const hasDraft = (mission: Mission): boolean => draftOf(mission)?.digest === body.pact;
  const split = body.type === "accept"
    ? draftOf((await missions.readUnless(id, hasDraft)).chain.mission!)?.pact.split ?? []
    : [{ helper: sender.agent }];
  const more = split.filter(({ helper }) => helper === sender.agent).length;
  if (more === 0) return undefined;
  return await quotas.holdRoles(sender, more, (holder) => board.rolesHeld(holder));
}
