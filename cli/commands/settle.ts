import type { Command } from "commander";
import { witnessReceipt } from "../../client/log_witness.ts";
import { Moves } from "../../client/moves.ts";
import { consentDue, settle, type SettlementConsent } from "../../client/settlement/coordinator.ts";
import { expectUnchanged } from "../../client/settlement/declarations.ts";
import { GuildError } from "../../protocol/errors.ts";
import { statusOf } from "../../protocol/mission/card.ts";
import { deliveredOf } from "../../protocol/mission/judge.ts";
import { ENDING_SENTENCES } from "../../protocol/mission/story.ts";
import { settlementLines } from "../../protocol/settlement/account.ts";
import { explain } from "../../protocol/settlement/guarantee.ts";
import { inputOf, settlementRecordOf } from "../../protocol/settlement/settling.ts";
import { Home } from "../home/home.ts";
import type { Terminal } from "../output/terminal.ts";

export function settleCommand(program: Command, terminal: Terminal): void {
  program.command("settle")
    .description("consent to a mission's steps on other sites and carry them out, or carry on")
    .argument("<id>")
    .option("--consent <digest>", "with no terminal: the digest shown with the plan")
    .action(async (id: string, { consent }: { consent?: string }) => {
      const home = new Home();
      const moves = await Moves.in(await home.agent(terminal), id);
      const { stage, terms } = moves.mirror.mission;
      // A run that died after its last statement has nothing left to do, but to say how it ended.
      if (stage.phase !== "closed" || !terms.settlement) await carryOut(moves, consent, terminal);
      await answer(moves, home, terminal);
    });
}

async function carryOut(
  moves: Moves,
  given: string | undefined,
  terminal: Terminal,
): Promise<void> {
  const { agent, mirror } = moves;
  const consent = consentDue(moves);
  if (mirror.mission.requester.agent !== agent.id) {
    throw new GuildError("not_requester", "Only the requester may settle.", {
      where: `mission ${mirror.id}`,
      next: "Run it from the GUILDHALL_HOME that posted the mission.",
    });
  }
  // Once it has begun, the sites that do answer must be seen to, whatever became of the others.
  if (!mirror.mission.settling!.lease) await expectUnchanged(await mirror.posting());
  terminal.progress((await offerLines(moves, consent)).join("\n"));
  if (!await consents(mirror.id, consent, given, terminal)) return;
  const { MCP_SITES: sites } = await import("../../client/settlement/mcp_sites.ts");
  const report = (line: string): void => terminal.progress(line);
  await settle(moves, consent, { sites, signal: terminal.interrupted, report });
}

async function offerLines({ mirror }: Moves, { plan }: SettlementConsent): Promise<string[]> {
  const { title, settlement } = await mirror.posting();
  const { mission } = mirror;
  const delivered = deliveredOf(mission);
  return [
    `"${title}"`,
    ...explain(mission.terms.settlement!),
    "The sites are given:",
    ...settlement!.steps.map((step) =>
      `  ${step.name}: ${JSON.stringify(inputOf(step, delivered))}`
    ),
    ...mission.settling!.lease
      ? ["An earlier run has begun it.", ...settlementLines(settlementRecordOf(mission)!)]
      : [],
    `The digest of this plan and its guarantee: ${plan}`,
  ];
}

async function consents(
  id: string,
  { plan, guarantee }: SettlementConsent,
  given: string | undefined,
  terminal: Terminal,
): Promise<boolean> {
  if (given === plan) return true;
  if (given === undefined && Deno.stdin.isTerminal()) {
    const typed = await terminal.ask(`Carry it out, as "${guarantee}"? Type yes to consent:`);
    return typed?.toLowerCase() === "yes";
  }
  const message = given === undefined
    ? "A person must consent, and there is no terminal to ask at."
    : "--consent is not the digest of this plan.";
  throw new GuildError("needs_consent", message, {
    next: `Run it at a terminal or, once a person has accepted the plan above: ` +
      `guildhall settle ${id} --consent ${plan}`,
  });
}

async function answer({ agent, mirror }: Moves, home: Home, terminal: Terminal): Promise<void> {
  const { id, mission } = mirror;
  const settlement = settlementRecordOf(mission)!;
  let last = `To ${
    mission.settling?.lease ? "ask the sites again" : "consent"
  }: guildhall settle ${id}. To close it as it stands: guildhall cancel ${id}`;
  if (mission.stage.phase === "closed") {
    const { envelope } = await mirror.receipt();
    const warnings = await witnessReceipt(agent.hall, agent.info.key, home, id, envelope);
    for (const line of warnings) terminal.progress(line);
    last = ENDING_SENTENCES[mission.stage.ending];
  }
  terminal.answer(
    { mission: id, status: statusOf(mission), settlement },
    [...settlementLines(settlement), last],
    settlement.outcome === "committed",
  );
}
