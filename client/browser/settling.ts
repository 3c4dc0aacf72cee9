import { GuildError } from "../../protocol/errors.ts";
import type { SettlementRecord } from "../../protocol/settlement/settling.ts";
import type { Moves } from "../moves.ts";
import { consentDue, settle, type SettlementConsent } from "../settlement/coordinator.ts";
import { CONSENT_MS } from "./consent.ts";
import { FramedSites } from "./framed_sites.ts";
import { WebMcpHost } from "./webmcp_host.ts";
import { page, type SettlementRun, update } from "./page.ts";

/** The person's acceptance of what the page showed. Only the browser can make a trusted click. */
export function acceptGuarantee(agent: string, shown: SettlementConsent, click: MouseEvent): void {
  if (!click.isTrusted || page.settlementRun?.status === "running") return;
  // The run is chained to this click, and not to the tool call that starts it: Chrome drops the
  // result of a call from which a cross-origin navigation descends, even a frame's.
  const started = Promise.withResolvers<Moves>();
  const record = started.promise.then((moves) => run(moves, shown));
  const settlementRun: SettlementRun = {
    status: "accepted",
    agent,
    plan: shown.plan,
    until: Date.now() + CONSENT_MS,
    start: (moves) => (started.resolve(moves), record),
  };
  update({ settlementRun });
  setTimeout(() => page.settlementRun === settlementRun && takeBack(), CONSENT_MS);
}

export function takeBack(): void {
  if (page.settlementRun?.status === "accepted") update({ settlementRun: undefined });
}

/**
 * Uses up the person's acceptance, and carries the plan out. Nothing but leaving the page stops it:
 * a caller who has lost interest is no reason to leave a plan half done.
 */
export async function carryOut(moves: Moves): Promise<SettlementRecord> {
  const { plan } = consentDue(moves);
  if (page.settlementRun?.status === "accepted" && page.settlementRun.until <= Date.now()) {
    takeBack();
  }
  const given = page.settlementRun;
  if (given?.status !== "accepted" || given.agent !== moves.agent.id || given.plan !== plan) {
    throw new GuildError("needs_consent", "The person has not accepted this plan's guarantee.", {
      next: "Ask them to accept it on the mission's page, which no tool call can do.",
    });
  }
  // Nothing has been awaited, so two calls cannot use one acceptance.
  report("Checking that each site answers this page.");
  try {
    const record = await given.start(moves);
    update({ settlementRun: undefined });
    return record;
  } catch (error) {
    update({ settlementRun: { status: "stopped", refusal: error as Error } });
    throw error;
  }
}

function report(line: string): void {
  update({ settlementRun: { status: "running", line } });
}

async function run(moves: Moves, consent: SettlementConsent): Promise<SettlementRecord> {
  // A key exists only in a secure context, where there is always a host.
  const sites = new FramedSites((await WebMcpHost.find())!);
  const running = new AbortController();
  const { signal } = running;
  addEventListener("beforeunload", (event) => event.preventDefault(), { signal });
  try {
    const { settling } = await moves.mirror.sync();
    // Once a call is journalled, one silent site must not keep the others from being unwound.
    if (settling!.journal.entries.every(({ intents }) => intents === 0)) {
      const { declarations } = (await moves.mirror.posting()).settlement!;
      for (const { payload } of declarations) await sites.expectReachable(payload);
    }
    report("Carrying out the plan.");
    return await settle(moves, consent, { sites, signal, report });
  } finally {
    running.abort();
    sites.close();
  }
}
