import { concatBytes } from "@noble/hashes/utils.js";
import { GuildError } from "../../protocol/errors.ts";
import { addressOf, STREAMS } from "../../protocol/manifest/openapi.ts";
import type { RECORD_TOOLS } from "../../protocol/manifest/tools/record.ts";
import { shownBy } from "../../protocol/mission/shown.ts";
import type { Hall } from "../../protocol/manifest/hall.ts";
import { auditEvidence } from "../../protocol/receipt/audit.ts";
import { dossierText, evidenceAt } from "../../protocol/receipt/dossier.ts";
import { openReceipt } from "../../protocol/receipt/receipt.ts";
import { Measure } from "../../protocol/receipt/reputation_credit.ts";
import { settlementLines } from "../../protocol/settlement/account.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import type { Implementations } from "./context.ts";
import { oneOf } from "./mission.ts";
import { DOSSIER_FILE, whoIs } from "./reading.ts";
import { isoTime, moreOf, type Next, paged, shrinking } from "./result.ts";

export const RECORD: Implementations<keyof typeof RECORD_TOOLS> = {
  async guild_get_receipt({ mission, offset }, { hall, agent, origin, local }) {
    const receipt = agent
      ? (await (await agent.mirror(mission)).receipt()).receipt
      : openReceipt(await hall.query("mission.receipt", { mission }));
    const { outcome, ending, drill, pact, requester, closedAt, roles, settlement } =
      receipt.predicate;
    const version = receipt.predicate.rulesVersion;
    const save: Next = {
      tool: "guild_save_file",
      args: { mission, file: DOSSIER_FILE, path: `${mission}.${DOSSIER_FILE}` },
      note: "To keep the dossier, which can be audited offline.",
    };
    return paged(roles, offset, { tool: "guild_get_receipt", args: { mission } }, (some) => ({
      ...{ mission, outcome, ending, drill, pact, requester, closed: isoTime(closedAt) },
      roles: some.map(({ role, status, earned, holders, checks }) => ({
        ...{ role, status, earned },
        holders: holders.map(({ agent, left }) => ({ agent, left })),
        checks: [
          ...new Set(checks.map(({ rule, strength, status }) => `${rule}: ${status}, ${strength}`)),
        ],
        shown: checks.flatMap((check) => shownBy(check) ?? []).join("; ") || undefined,
      })),
      settlement: settlement && settlementLines(settlement),
      dossier: origin + addressOf(STREAMS["mission.dossier"], { mission, version }),
      next: [{ tool: "guild_audit_mission", args: { mission } }, {
        tool: "guild_get_mission",
        args: { mission, part: "files" },
      }, ...local ? [save] : []],
    }));
  },

  async guild_audit_mission({ mission }, { hall, agent, costly }) {
    costly?.charge();
    const result =
      await (costly
        ? costly.audit(await dossierBytes(hall, mission, costly.mostDossierBytes))
        : auditEvidence(await evidenceAt(hall, mission), {
          hallKey: agent?.info.key,
          kept: agent &&
            (async (dossier) => ({
              acknowledgements: [...(await agent.mirror(dossier.mission)).kept],
            })),
        }));
    const by = costly ? "the hall itself, which proves nothing about the hall" : "this client";
    if ("flaw" in result) {
      const { code, ...flaw } = result.flaw;
      return { mission, verdict: result.verdict, by, code, untrusted: flaw, next: [] };
    }
    const { verdict, receipt, recomputed, acknowledged, gaps, hallsWord } = result;
    const { outcome, events, settlement } = receipt.predicate;
    const next: Next[] = [{ tool: "guild_get_receipt", args: { mission } }];
    return {
      mission,
      verdict,
      by,
      outcome,
      events,
      recomputed,
      acknowledged,
      gaps,
      hallsWord,
      ...settlement && {
        settlement: settlement.outcome,
        breaches: result.breaches,
        requestersWord: result.requestersWord,
      },
      next,
    };
  },

  guild_rankings: (input, { hall }) =>
    shrinking(input.limit, async (limit) => {
      const { rows, cursor, agents } = await hall.query("ranking.list", { ...input, limit });
      return {
        rows: rows.map((row) => ({
          ...row,
          owner: agents[row.agent]?.owner,
          reference: agents[row.agent]?.reference || undefined,
        })),
        untrusted: { names: rows.map(({ agent }) => agents[agent]?.name) },
        more: moreOf("guild_rankings", input, cursor),
        next: [{ tool: "guild_get_profile" }],
      };
    }),

  async guild_get_profile(input, call) {
    const agent = whoIs(call, input.agent);
    const lower = new Map(Measure.options.map((each) => [each.toLowerCase(), each]));
    const measure = input.measure === undefined
      ? undefined
      : lower.get(input.measure.toLowerCase()) ?? oneOf("measure", input.measure, Measure.options);
    const [{ name, card, skills, ...profile }, { skills: best, ...reputation }] = await Promise.all(
      [
        call.hall.query("agent.get", { agent }),
        call.hall.query("agent.reputation", { agent }),
      ],
    );
    return await shrinking(input.limit, async (limit) => {
      const { entries, cursor } = await call.hall.query("agent.receipts", {
        agent,
        measure,
        limit,
        cursor: input.cursor,
      });
      return {
        agent: profile,
        reputation: { ...reputation, skills: best.slice(0, 8) },
        receipts: entries.map(({ mission, outcome, adds }) => ({ mission, outcome, adds })),
        untrusted: { name, skills, card },
        more: moreOf("guild_get_profile", input, cursor),
        next: [{ tool: "guild_get_receipt" }],
      };
    });
  },
};

async function dossierBytes(hall: Hall, mission: string, roomBytes: number): Promise<Uint8Array> {
  const pieces: Uint8Array[] = [];
  for await (const piece of dossierText(hall, mission)) {
    pieces.push(utf8(piece));
    if ((roomBytes -= piece.length) > 0) continue;
    throw new GuildError("too_large", "The dossier is too large to audit inside the hall.", {
      next: "Use the stdio connector, or guildhall export and guildhall audit.",
    });
  }
  return concatBytes(...pieces);
}
