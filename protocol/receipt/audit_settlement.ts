import { GuildError } from "../errors.ts";
import type { Event } from "../mission/chain.ts";
import { deliveredOf } from "../mission/judge.ts";
import type { Posting } from "../mission/posting_schema.ts";
import type { Mission } from "../mission/state.ts";
import { inputOf } from "../settlement/settling.ts";
import { digestOfJson } from "../trust/digest.ts";
import type { AgentId } from "../trust/keys.ts";
import { Flawed } from "./flaw.ts";

/** The key that a site's own origin gives. It throws a `GuildError` if it cannot be learned. */
export type KeyAt = (site: string) => Promise<AgentId>;

/**
 * Throws unless each call named the arguments that the plan and the accepted outputs give. A hall
 * cannot refuse one that does not, since `decide` reads no file.
 */
export function auditIntents(mission: Mission, events: readonly Event[], posting: Posting): void {
  const delivered = deliveredOf(mission);
  for (const { seq, command: { payload: { body } } } of events) {
    if (body.type !== "intend") continue;
    const step = posting.settlement!.steps.find(({ name }) => name === body.step)!;
    if (digestOfJson(inputOf(step, delivered)) === body.input) continue;
    const message = `The requester gave ${step.site} other arguments for ${step.name} than the ` +
      "plan and the accepted outputs give.";
    throw new Flawed("input_differs", `events[${seq}]`, message);
  }
}

/** Checks the plan's keys at their origins. Without `keyAt`, they remain the requester's word. */
export async function auditSiteKeys(
  { terms }: Mission,
  keyAt: KeyAt | undefined,
): Promise<{ confirmedSites: string[]; requestersWord: string[]; gaps: string[] }> {
  const pinned = new Map(terms.settlement?.steps.map(({ site, key }) => [site, key]));
  const found = await Promise.all([...pinned].map(async ([site, key]) => {
    try {
      return { site, key, served: await keyAt?.(site) };
    } catch (error) {
      if (!(error instanceof GuildError)) throw error;
      return { site, key, gap: `The key of ${site} could not be checked. ${error.message}` };
    }
  }));
  const other = found.find(({ key, served }) => served && served !== key);
  if (other) {
    const message = `The plan says that its key is ${other.key}, but the site gives ` +
      `${other.served}. Either the statements are not the site's, or it has changed its key.`;
    throw new Flawed("site_key_differs", other.site, message);
  }
  return {
    confirmedSites: found.flatMap(({ site, served }) => served ? site : []),
    requestersWord: found.flatMap(({ site, key, served }) =>
      served ? [] : `that the key of ${site} is ${key}`
    ),
    gaps: found.flatMap(({ gap }) => gap ?? []),
  };
}
