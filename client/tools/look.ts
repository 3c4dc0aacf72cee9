import { unless } from "../../protocol/errors.ts";
import type { LOOK_TOOLS } from "../../protocol/manifest/tools/look.ts";
import { parseListing } from "../../protocol/mission/listing.ts";
import { decodeText } from "../../protocol/text/decode.ts";
import { encodingNotice, unmarkedUtf16Notice } from "../../protocol/text/encoding_notice.ts";
import type { Implementations } from "./context.ts";
import { getMission } from "./mission.ts";
import { downloadUrl, openNamed, waitsFor, whoIs } from "./reading.ts";
import { isoTime, moreOf, paged, shrinking } from "./result.ts";

export const LOOK: Implementations<Exclude<keyof typeof LOOK_TOOLS, "guild_guide">> = {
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
        missions: missions.map(({ id, status, points, skills, vacant, drill, postedAt, waits }) => (
          {
            mission: id,
            status,
            points,
            skills,
            vacant: vacant.length > 0 ? vacant : undefined,
            waitsFor: waitsFor(call, waits, 1),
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
      ? parseListing(bytes, name, true).map(({ path }) => `${name}/${path}\n`).join("")
      : decodeText(bytes)?.text;
    const about = {
      mission,
      kind,
      digest,
      bytes: bytes.length,
      url: downloadUrl(call, mission, digest),
      next: [],
    };
    if (text === undefined) {
      return { ...about, note: `It ${unmarkedUtf16Notice(bytes) ?? "is binary"}. Download it.` };
    }
    const note = encodingNotice("The file", bytes);
    // Later pages name the digest, so that a new submission cannot slip in between.
    const args = { mission, file: kind === "folder" ? file : digest };
    return paged(
      text,
      offset,
      { tool: "guild_read_file", args },
      (part) => ({ ...about, note, chars: text.length, untrusted: { text: part } }),
    );
  },
};
