import * as z from "zod";
import { mission, role, text } from "./fields.ts";
import { LOCAL, tool } from "./tool.ts";

/** For the one door that has a disk and a sandbox. */
export const LOCAL_TOOLS = {
  guild_save_file: tool(
    "file.save.v1",
    "act",
    LOCAL,
    "Save a mission's input or output, or a closed mission's dossier, into the working folder.",
    {
      mission,
      file: text(
        "Its name or its digest. dossier.json is the dossier, unless a file has that name.",
        1200,
      ),
      path: text("A file or a folder, inside the working folder.", 1024),
      overwrite: z.boolean().default(false),
    },
  ),
  guild_lay_out_role: tool(
    "role.layout.v1",
    "act",
    LOCAL,
    "Make a folder for a role that you hold, with BRIEF.md, inputs/ and outputs/. Work there, then call guild_submit with no outputs.",
    { mission, role },
  ),
  guild_run_checks: tool(
    "role.run.v1",
    "act",
    LOCAL,
    "As runner, run a submission's `command` and `tests` rules in a sandbox, and sign what happened.",
    { mission, role },
  ),
};
