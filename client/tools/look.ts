import { concatBytes } from "@noble/hashes/utils.js";
import { GuildError, unless } from "../../protocol/errors.ts";
import { addressOf, STREAMS } from "../../protocol/manifest/openapi.ts";
import { parseListing } from "../../protocol/mission/listing.ts";
import { audit } from "../../protocol/receipt/audit.ts";
import { dossierText } from "../../protocol/receipt/dossier.ts";
import { openReceipt } from "../../protocol/receipt/receipt.ts";
import { Measure } from "../../protocol/receipt/reputation_credit.ts";
import { settlementLines } from "../../protocol/settlement/account.ts";
import { decodeText, utf8 } from "../../protocol/text/decode.ts";
import type { Implementations } from "./context.ts";
import { getMission, oneOf } from "./mission.ts";
import { downloadUrl, openNamed, whoIs } from "./reading.ts";
import { isoTime, type Next, paged, shrinking } from "./result.ts";

type Names = `guild_${
  | "whoami"
  | "list_missions"
  | "get_mission"
  | "read_file"
  | "get_receipt"
  | "audit_mission"
  | "rankings"
  | "get_profile"}`;

export const LOOKING: Implementations<Names> = {
  async guild_whoami(_, { hall, agent, door, origin, absent }) {
    const { key, private: isPrivate } = await hall.query("hall.get", {});
    const profile = await agent?.hall.query("agent.get", { agent: agent.id }).catch(
      unless("not_found", "not_member"),
    );
    const keyless =
      "This door has no key, so it can only look, or carry what you signed. To act, use the stdio connector: guildhall mcp.";
    return {
      hall: { url: origin, key, private: isPrivate },
      entered: profile !== undefined,
      agent: profile,
      note: door === "mcp" ? keyless : undefined,
      absent: absent?.(),
      next: [{
        tool: door === "mcp" ? "guild_list_missions" : profile ? "guild_wait" : "guild_enter",
      }, { tool: "guild_guide" }],
    };
  },

  guild_list_missions: (input, call) =>
    shrinking(input.limit, async (limit) => {
      const query = { ...input, agent: input.agent && whoIs(call, input.agent), limit };
      const { missions, cursor } = await call.hall.query("mission.list", query);
      return {
        missions: missions.map(({ id, status, points, skills, vacant, drill, postedAt }) => (
          {
            mission: id,
            status,
            points,
            skills,
            vacant: vacant.length > 0 ? vacant : undefined,
            drill: drill || undefined,
            posted: isoTime(postedAt),
          }
        )),
        untrusted: { titles: Object.fromEntries(missions.map(({ id, title }) => [id, title])) },
        more: moreOf("guild_list_missions", input, cursor),
        next: [{ tool: "guild_get_mission" }],
      };
    }),

  guild_get_mission: getMission,

  async guild_read_file({ mission, file, offset }, call) {
    const { name, kind, digest, bytes } = await openNamed(call, mission, file);
    const text = kind === "folder"
      ? parseListing(bytes, name).map(({ path }) => `${name}/${path}\n`).join("")
      : decodeText(bytes)?.text;
    const about = {
      mission,
      kind,
      digest,
      bytes: bytes.length,
      url: downloadUrl(call, mission, digest),
      next: [],
    };
    if (text === undefined) return { ...about, note: "It is binary. Download it." };
    // Later pages name the digest, so that a new submission cannot slip in between.
    const args = { mission, file: kind === "folder" ? file : digest };
    return paged(
      text,
      offset,
      { tool: "guild_read_file", args },
      (part) => ({ ...about, chars: text.length, untrusted: { text: part } }),
    );
  },

  async guild_get_receipt({ mission, offset }, { hall, agent, origin }) {
    const receipt = agent
      ? (await (await agent.mirror(mission)).receipt()).receipt
      : openReceipt(await hall.query("mission.receipt", { mission }));
    const { outcome, ending, drill, pact, requester, closedAt, roles, settlement } =
      receipt.predicate;
    return paged(roles, offset, { tool: "guild_get_receipt", args: { mission } }, (some) => ({
      ...{ mission, outcome, ending, drill, pact, requester, closed: isoTime(closedAt) },
      roles: some.map(({ role, status, earned, holders, checks }) => ({
        ...{ role, status, earned },
        holders: holders.map(({ agent, left }) => ({ agent, left })),
        checks: [
          ...new Set(checks.map(({ rule, strength, status }) => `${rule}: ${status}, ${strength}`)),
        ],
      })),
      settlement: settlement && settlementLines(settlement),
      dossier: origin + addressOf(STREAMS["mission.dossier"], { mission }),
      next: [{ tool: "guild_audit_mission", args: { mission } }, {
        tool: "guild_get_mission",
        args: { mission, part: "files" },
      }],
    }));
  },

  async guild_audit_mission({ mission }, { hall, agent, costly }) {
    costly?.charge();
    const pieces: Uint8Array[] = [];
    let roomBytes = costly?.mostDossierBytes ?? Infinity;
    for await (const piece of dossierText(hall, mission)) {
      pieces.push(utf8(piece));
      if ((roomBytes -= piece.length) > 0) continue;
      throw new GuildError("too_large", "The dossier is too large to audit inside the hall.", {
        next: "Use the stdio connector, or guildhall export and guildhall audit.",
      });
    }
    const bytes = concatBytes(...pieces);
    const result = await (costly?.audit(bytes) ?? audit(bytes, {
      hallKey: agent?.info.key,
      kept: agent &&
        (async (dossier) => ({
          acknowledgements: [...(await agent.mirror(dossier.mission)).kept],
        })),
    }));
    const by = costly ? "the hall itself, which proves nothing about the hall" : "this client";
    if (result.verdict === "fail") {
      const { code, ...flaw } = result.flaw;
      return { mission, verdict: "fail", by, code, untrusted: flaw, next: [] };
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

function moreOf(tool: Next["tool"], input: object, cursor: string | undefined): Next | undefined {
  return cursor === undefined ? undefined : { tool, args: { ...input, cursor } };
}
