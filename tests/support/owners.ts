import { Agent } from "../../client/agent.ts";
import { HttpHall } from "../../client/transport/http_hall.ts";
import { passOf } from "../../protocol/manifest/pass.ts";
import { signerFromSeed } from "../../protocol/trust/keys.ts";
import { newSeed } from "./hall.ts";

/** A test hall over HTTP, as the bearer of a sign-in. */
export const ownerApiOf = (t, token) => new HttpHall(t.url, { patienceMs: 0, bearer: () => token });

/** The same, with a pass of `signer`'s. */
export const hallAs = (t, signer) =>
  new HttpHall(t.url, { patienceMs: 0, bearer: () => passOf(signer, t.instance.key, t.now()) });

/** The operator's operations, by the hall's own key. */
export const operatorOf = async (t) => hallAs(t, await signerFromSeed(t.seed));

/** Invites an owner and signs it in. */
export async function invite(t, name) {
  const { secret: invitation } = await (await operatorOf(t)).manage("operator.invite", { name });
  return ownerOf(t, (await t.hall.manage("owner.signIn", { invitation })).secret);
}

/** The owner of a GitHub account, signed in without the trip through GitHub. */
export async function githubOwner(t, account) {
  return ownerOf(t, (await t.instance.owners.signInGitHub(account, undefined)).secret);
}

function ownerOf(t, token) {
  const ownerApi = ownerApiOf(t, token);
  return {
    token,
    ownerApi,
    /** The `Cookie` header of a browser with this sign-in. */
    cookie: `guild_session_${t.instance.key.slice(-8)}=${token}`,
    /** A new agent, paired with this owner. */
    async agent(name, skills = []) {
      const signer = await signerFromSeed(newSeed());
      const agent = await Agent.connect({ hall: hallAs(t, signer), signer, via: "http" });
      await agent.enter(name, skills, { code: (await ownerApi.manage("owner.pair", {})).secret });
      return agent;
    },
  };
}
