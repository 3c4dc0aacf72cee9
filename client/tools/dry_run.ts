import type { DRY_RUN_TOOLS } from "../../protocol/manifest/tools/dry_run.ts";
import { explain } from "../../protocol/settlement/guarantee.ts";
import { formatDuration } from "../../protocol/text/duration.ts";
import { outputWarnings } from "../hire/encoding_warnings.ts";
import type { Implementations } from "./context.ts";
import { judgeOutputs, outputsGiven, prepareGiven } from "./given.ts";
import { judged } from "./judged.ts";
import { viewFor } from "./reading.ts";
import { nextIn } from "./steps.ts";

export const DRY_RUN: Implementations<keyof typeof DRY_RUN_TOOLS> = {
  async guild_check_mission(input, call) {
    call.costly?.charge();
    const { posting, terms, published, warnings } = await prepareGiven(input, call);
    return {
      valid: true,
      roles: posting.roles.map(({ name, points }) => ({ role: name, points })),
      work: formatDuration(posting.time.workMs),
      presign: posting.presign,
      settlement: terms.settlement && explain(terms.settlement),
      publishedFolders: published,
      warnings,
      next: call.door === "mcp" ? [] : [{ tool: "guild_post_mission" }],
    };
  },

  async guild_check_output(input, call) {
    call.costly?.charge();
    const view = await viewFor(call, input.mission);
    const { outputs, omitted, notes } = await outputsGiven(view, input, call);
    const judgements = await judgeOutputs(view, outputs, call);
    return {
      ...judged(
        view.posting,
        judgements,
        [...outputWarnings(view.posting, outputs), ...notes],
        omitted,
      ),
      next: nextIn(call.door, view.id, view.next, view.ending !== undefined),
    };
  },
};
