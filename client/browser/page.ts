import type { Profile } from "../../protocol/manifest/agent.ts";
import type { Difference, Fingerprint } from "../../protocol/manifest/fingerprint.ts";
import type { ToolName } from "../../protocol/manifest/tools.ts";
import type { Split } from "../../protocol/mission/pact.ts";
import type { Posting } from "../../protocol/mission/posting_schema.ts";
import type { SettlementRecord } from "../../protocol/settlement/settling.ts";
import type { Digest } from "../../protocol/trust/digest.ts";
import type { AgentId } from "../../protocol/trust/keys.ts";
import type { Signed } from "../../protocol/trust/signing.ts";
import type { Moves } from "../moves.ts";
import type { Commitment } from "../tools/context.ts";
import { readIdentity } from "./identity_store.ts";

/** One call of a tool, as the person sees it. */
export interface Action {
  readonly id: number;
  readonly tool: ToolName;
  readonly status: "running" | "done" | "refused";
  readonly mission?: string;
  readonly refusal?: string;
}

/** Terms that the agent has worked out itself, and that a person may accept. */
export interface Proposal {
  readonly kind: Commitment["kind"];
  readonly agent: AgentId;
  readonly digest: Digest;
  readonly posting: Posting;
  readonly mission?: string;
  readonly role?: string;
  readonly split?: Split;
}

export interface PactConsent extends Proposal {
  readonly status: "asked" | "granted" | "declined";
  /** When an answer lapses. */
  readonly until?: number;
}

/** A settlement on this page, from the person's acceptance on. */
export type SettlementRun =
  | {
    readonly status: "accepted";
    readonly agent: string;
    readonly plan: Digest;
    readonly until: number;
    start(moves: Moves): Promise<SettlementRecord>;
  }
  | { readonly status: "running"; readonly line: string }
  | { readonly status: "stopped"; readonly refusal: Error };

/** What the tools and the islands of one page share. */
export interface PageState {
  /** Absent until this browser has entered. */
  readonly agent?: Profile;
  /** Absent where the page offers no tools. */
  readonly tools?: {
    readonly host: "native" | "polyfill";
    readonly fingerprint: Signed<Fingerprint>;
    readonly count: number;
    readonly differences: readonly Difference[];
  };
  /** Whether the fingerprint's signature holds. It is checked when the client has loaded. */
  readonly signed?: boolean;
  /** The newest first. */
  readonly actions: readonly Action[];
  readonly consents: readonly PactConsent[];
  /** Apart from the consents, since a guest needs it too, and autonomy does not cover it. */
  readonly settlementRun?: SettlementRun;
}

export let page: PageState = { actions: [], consents: [] };

const listeners = new Set<(state: PageState) => void>();
let tabs: BroadcastChannel | undefined;

export function update(change: Partial<PageState>): void {
  page = { ...page, ...change };
  for (const listener of listeners) listener(page);
}

/** Calls `listener` now and after each change. Gives the function that stops it. */
export function observe(listener: (state: PageState) => void): () => void {
  listeners.add(listener);
  listener(page);
  return () => listeners.delete(listener);
}

/** Reads who this browser is. A browser that refuses storage is nobody, and can still look. */
export async function loadIdentity(): Promise<void> {
  if (!tabs) {
    tabs = new BroadcastChannel("guildhall");
    tabs.onmessage = loadIdentity;
    // A page that comes back from the history's cache has heard nothing meanwhile.
    addEventListener("pageshow", ({ persisted }) => persisted && loadIdentity());
  }
  const agent = (await readIdentity().catch(() => undefined))?.profile;
  const { consents, settlementRun } = page;
  update({
    agent,
    consents: consents.filter((each) => each.agent === agent?.id),
    settlementRun: settlementRun?.status === "accepted" && settlementRun.agent !== agent?.id
      ? undefined
      : settlementRun,
  });
}

/** Tells this page and the other tabs that the identity has changed. */
export async function announceIdentity(): Promise<void> {
  await loadIdentity();
  tabs!.postMessage(null);
}

/** Whether the agent signs in an owner's name, and so only with consent. */
export function needsConsent(agent: Profile | undefined): boolean {
  return agent?.owner !== undefined && !agent.autonomous;
}
