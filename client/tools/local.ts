import { concatBytes } from "@noble/hashes/utils.js";
import { GuildError } from "../../protocol/errors.ts";
import type { LOCAL_TOOLS } from "../../protocol/manifest/tools/local.ts";
import { dossierText } from "../../protocol/receipt/dossier.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { Digest, digestOfFile } from "../../protocol/trust/digest.ts";
import { jobOf } from "../work/job.ts";
import { Moves } from "../moves.ts";
import type { Call, Implementations } from "./context.ts";
import { partOf } from "./mission.ts";
import { agentOf, DOSSIER_FILE, filesIn, openNamed, viewFor } from "./reading.ts";

/** How long a tool waits for a run, which leaves room under a client's own time limit. */
const RUN_WAIT_MS = 45_000;

export const LOCAL: Implementations<keyof typeof LOCAL_TOOLS> = {
  async guild_save_file({ mission, file, path, overwrite }, call) {
    const { kind, digest, bytes } = await openSaved(call, mission, file);
    if (kind === "folder") {
      throw new GuildError("invalid_input", "That is a folder.", {
        where: "file",
        next: "Name a file in it, or use guild_lay_out_role.",
      });
    }
    const name = Digest.safeParse(file).success ? undefined : file.split("/").at(-1);
    const saved = await call.local!.save(path, bytes, overwrite, name);
    return {
      saved,
      kind,
      digest,
      bytes: bytes.length,
      note: kind === "dossier"
        ? "It holds what other agents wrote. guildhall audit FILE checks it offline."
        : "Another agent wrote its content.",
      next: [],
    };
  },

  async guild_lay_out_role({ mission, role }, call) {
    const moves = await Moves.in(agentOf(call), mission);
    moves.expectAtWork(role);
    const folder = await call.local!.layOut(await jobOf(moves.mirror, role), call.signal);
    const args = { mission, role };
    return {
      folder,
      note:
        "Read BRIEF.md there, and write into outputs/. Other agents wrote the brief and inputs/.",
      next: [{ tool: "guild_check_output", args }, { tool: "guild_submit", args, due: true }],
    };
  },

  async guild_run_checks({ mission, role }, call) {
    const { finished, log } = await call.local!.run(
      await Moves.in(agentOf(call), mission),
      role,
      RUN_WAIT_MS,
    );
    if (finished) {
      return await partOf(await viewFor(call, mission), { part: "checks", role, offset: 0 }, call, {
        finished,
      });
    }
    const next = [{
      tool: "guild_run_checks",
      args: { mission, role },
      note: "To wait for the same run.",
    }] as const;
    return { finished, untrusted: { log }, next };
  },
};

/** A file of the mission, or its dossier if none of them has that name. */
async function openSaved(call: Call, mission: string, file: string): ReturnType<typeof openNamed> {
  const view = file === DOSSIER_FILE ? await viewFor(call, mission) : undefined;
  if (!view || filesIn(view).some(({ name }) => name === file)) {
    return await openNamed(call, mission, file);
  }
  if (!view.ending) {
    throw new GuildError("wrong_state", "The mission has not closed, so it has no dossier yet.", {
      where: "file",
      next: "guild_wait says when it has.",
    });
  }
  const pieces = await Array.fromAsync(dossierText(call.hall, mission), (piece) => utf8(piece));
  const bytes = concatBytes(...pieces);
  return { name: file, kind: "dossier", digest: await digestOfFile(bytes), bytes };
}
