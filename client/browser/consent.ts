import { GuildError, unless } from "../../protocol/errors.ts";
import {
  expectCurrent,
  roleNamed,
  stageIn,
  wrongStatus,
} from "../../protocol/mission/commands/kind.ts";
import { mustRead } from "../../protocol/mission/files.ts";
import { contentOf } from "../../protocol/mission/note.ts";
import { digestOfFile, digestOfJson } from "../../protocol/trust/digest.ts";
import type { Agent } from "../agent.ts";
import type { Prepared } from "../hire/prepare.ts";
import type { Commitment } from "../tools/context.ts";
import { needsConsent, type PactConsent, page, type Proposal, update } from "./page.ts";
import { freshProfile } from "./session.ts";

/** How long a person's answer stands. */
export const CONSENT_MS = 5 * 60_000;
const MOST_ASKED = 8;

/**
 * Lets a signature through if the agent needs no consent, or uses up the consent to exactly this.
 * Otherwise it asks the person, and throws.
 */
export async function expectConsent(agent: Agent, commitment: Commitment): Promise<void> {
  if (!needsConsent(await freshProfile(agent))) return;
  const proposal = commitment.kind === "presign"
    ? await presigning(agent, commitment.prepared)
    : await signing(agent, commitment.mission, "role" in commitment ? commitment.role : undefined);
  if ("digest" in commitment) expectCurrent<string>("pact", commitment.digest, proposal.digest);

  // Nothing is awaited from here on, so two calls cannot use one consent.
  const answer = unexpired().find((each) => isSame(each, proposal));
  if (answer?.status === "granted") {
    return update({ consents: page.consents.filter((each) => each !== answer) });
  }
  ask(proposal);
  if (answer?.status === "declined") {
    throw new GuildError("needs_consent", "The person declined these terms.", {
      next: "Ask them what should change.",
    });
  }
  throw new GuildError("needs_consent", "The person has not accepted these exact terms.", {
    next: "Ask them to accept on the page, which no tool call can do. Then call again, unchanged.",
  });
}

/** Asks about each pact that waits for the agent, and drops what is no longer to be signed. */
export async function askAboutPacts(agent: Agent): Promise<void> {
  const { duties } = await agent.hall.query("agent.wait", { agent: agent.id, timeoutMs: 0 });
  const due: Proposal[] = [];
  for (
    const { mission } of duties.filter(({ action }) => action === "accept").slice(0, MOST_ASKED)
  ) {
    const proposal = await signing(agent, mission).catch(unless("wrong_state"));
    if (proposal) due.push(proposal);
  }
  const isCurrent = (each: PactConsent): boolean =>
    each.kind !== "accept" || due.some((proposal) => isSame(each, proposal));
  update({ consents: unexpired().filter(isCurrent) });
  due.forEach(ask);
}

/** The person's answer to what the page showed. Only the browser can make a trusted click. */
export function answer(shown: Proposal, status: "granted" | "declined", click: MouseEvent): void {
  if (!click.isTrusted) return;
  const until = Date.now() + CONSENT_MS;
  update({
    consents: page.consents.map((each) => isSame(each, shown) ? { ...each, status, until } : each),
  });
  setTimeout(() => update({ consents: unexpired() }), CONSENT_MS + 100);
}

function unexpired(): PactConsent[] {
  return page.consents.filter(({ until = Infinity }) => Date.now() < until);
}

// A new question goes last, so that no call can change what lies under the person's pointer.
function ask(proposal: Proposal): void {
  const consents = unexpired();
  const isFull = consents.filter(({ status }) => status === "asked").length >= MOST_ASKED;
  const isNew = !isFull && !consents.some((each) => isSame(each, proposal));
  update({ consents: isNew ? [...consents, { ...proposal, status: "asked" }] : consents });
}

function isSame(a: Proposal, b: Proposal): boolean {
  return a.kind === b.kind && a.agent === b.agent && a.digest === b.digest && a.role === b.role;
}

/** The draft pact, or with a `role` the bound one, from the agent's own replay of the chain. */
async function signing(agent: Agent, id: string, role?: string): Promise<Proposal> {
  const mirror = await agent.mirror(id);
  const { mission } = mirror;
  if (role !== undefined) {
    const vacant = roleNamed(mission, role, "claim");
    if (vacant.state.status !== "vacant") throw wrongStatus(vacant, "claim");
  }
  const { digest, pact: { split } } = role === undefined
    ? stageIn(mission, "accept", "signing").draft
    : stageIn(mission, "claim", "working").bound;
  const kind = role === undefined ? "accept" : "claim";
  return {
    kind,
    agent: agent.id,
    mission: id,
    role,
    digest,
    split,
    posting: await mirror.posting(),
  };
}

/** Salts differ from one call to the next, so the digest is of the posting without them. */
async function presigning(agent: Agent, { posting, parcel }: Prepared): Promise<Proposal> {
  const sealed = await Promise.all(posting.sealed.map(async (sample) => ({
    ...sample,
    file: await digestOfFile(
      contentOf(await mustRead(parcel.read, sample.file, sample.name), sample.name),
    ),
  })));
  return {
    kind: "presign",
    agent: agent.id,
    posting,
    digest: digestOfJson({ ...posting, sealed }),
  };
}
