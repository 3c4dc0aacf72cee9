import { GuildError } from "../../protocol/errors.ts";
import type { OwnerOperationName } from "../../protocol/manifest/operations.ts";
import type { Handlers } from "../api/handler.ts";
import { readInbox } from "../mission/inbox.ts";

/** The door has checked each operation's access, so an owner's has a `person`. */
export const OWNER_HANDLERS: Pick<Handlers, OwnerOperationName> = {
  "owner.signIn": ({ owners }, { invitation }) => owners.signIn(invitation),

  "owner.signOut": ({ owners }, _, { bearer }) => owners.signOut(bearer!).then(() => ({})),

  "owner.get": async ({ registry }, _, { caller: { person } }) => (
    { owner: person!, agents: await registry.ownedBy(person!.name) }
  ),

  async "owner.inbox"(actors, { agent, ...paging }, { caller: { person }, version }) {
    const owned = await actors.registry.ownedBy(person!.name);
    const other = agent && await actors.registry.find(agent);
    return await readInbox(actors, other ? [...owned, other] : owned, paging, version);
  },

  "owner.link": ({ owners }, _, { caller }) => owners.issue("link", caller.person!),

  "owner.pair": ({ owners }, _, { caller }) => owners.issue("pairing", caller.person!),

  async "owner.revoke"({ registry }, { agent }, { caller: { person } }) {
    const profile = await registry.find(agent);
    if (profile && (profile.owner === person!.name || person!.operator)) {
      return await registry.revoke(agent);
    }
    throw noSuchAgent();
  },

  async "owner.autonomy"({ registry }, { agent, on }, { caller: { person } }) {
    if ((await registry.find(agent))?.owner !== person!.name) throw noSuchAgent();
    return await registry.setAutonomy(agent, on);
  },

  async "operator.owners"({ owners, registry }, paging) {
    const page = await owners.list(paging);
    const counted = page.owners.map(async (owner) => (
      { ...owner, agents: await registry.countOwnedBy(owner.name) }
    ));
    return { owners: await Promise.all(counted), cursor: page.cursor };
  },

  "operator.invite": ({ owners }, { name, again }) => owners.invite(name, again),

  async "operator.dismiss"({ owners, registry }, { name }) {
    // Once the owner is dismissed no agent can pair with it, so the list is final.
    await owners.dismiss(name);
    const revoked = (await registry.ownedBy(name)).map(({ id }) => id);
    await Promise.all(revoked.map((id) => registry.revoke(id)));
    return { revoked };
  },

  "operator.remove": async ({ removals }, { mission, file }) =>
    await removals.remove(await removals.byOperator(mission, file)),
};

function noSuchAgent(): GuildError {
  return new GuildError("not_found", "You have no such agent.", {
    where: "agent",
    next: "Take its id from your account's list.",
  });
}
