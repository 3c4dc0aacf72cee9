import type { Agent } from "../../client/agent.ts";
import { NO_FILES } from "../../client/hire/input_sources.ts";
import { follow } from "../../client/hire/follow.ts";
import { Moves } from "../../client/moves.ts";
import { prepare } from "../../client/hire/prepare.ts";
import { EXAMPLE_MISSIONS } from "../../packaging/layout.ts";
import { isRefusal } from "../../protocol/errors.ts";
import { missionIdOf } from "../../protocol/mission/names.ts";
import { parseMissionYaml } from "../../protocol/mission/mission_yaml.ts";
import { base64 } from "@scure/base";

const EXAMPLE = new URL("accessibility/", EXAMPLE_MISSIONS);
/** The same command id gives the same mission id, so no two instances can each post a drill. */
const COMMAND_ID = "drill";

/** The example mission for the reference party, on its own page or on `page`. */
export async function partyMission(
  options: { page?: Uint8Array; drill: boolean },
): Promise<Record<string, unknown>> {
  const example = parseMissionYaml(await Deno.readFile(new URL("mission.yaml", EXAMPLE))) as {
    title: string;
  };
  const page = options.page ?? await Deno.readFile(new URL("page.html", EXAMPLE));
  const drill = { title: `Drill: ${example.title}`, drill: true, time: { work: "5s" } };
  return {
    ...example,
    inputs: [{
      name: "page.html",
      base64: base64.encode(page),
      public: options.page ? ["email", "phone"] : [],
    }],
    ...options.drill && drill,
  };
}

/** Posts the drill if the hall has no mission at all, and follows it if it is still open. */
export async function runDrill(steward: Agent, signal: AbortSignal): Promise<void> {
  const { missions } = await steward.hall.query("mission.list", { limit: 1 });
  try {
    if (missions.length === 0) {
      await steward.post(await prepare(await partyMission({ drill: true }), NO_FILES), COMMAND_ID);
    }
    await follow(await Moves.in(steward, missionIdOf(steward.id, COMMAND_ID)), {}, signal);
  } catch (error) {
    // This hall had missions before it could run a drill.
    if (!isRefusal(error, "not_found")) throw error;
  }
}
