import { GuildError } from "../../protocol/errors.ts";
import { cureAt } from "../../protocol/manifest/cures.ts";
import { offers, type ToolName, TOOLS } from "../../protocol/manifest/tools.ts";
import { HIRING_TOOLS } from "../../protocol/manifest/tools/hiring.ts";
import { MissionId } from "../../protocol/mission/names.ts";
import { parse, quote, vetJson } from "../../protocol/parse.ts";
import { suggest } from "../../protocol/text/suggest.ts";
import { AGENT } from "./agent.ts";
import type { Call, HiringToolName, ToolContext } from "./context.ts";
import { DRY_RUN } from "./dry_run.ts";
import { guide } from "./guide.ts";
import { LOOK } from "./look.ts";
import { PARTY } from "./party.ts";
import { RECORD } from "./record.ts";
import { type Answer, type Next, type ToolResult, truncated } from "./result.ts";
import { SIGNED } from "./signed.ts";
import { toolFor } from "./steps.ts";
import { WORK } from "./work.ts";
import { LOCAL } from "./local.ts";

const IMPLEMENTATIONS: Record<
  Exclude<ToolName, "guild_guide" | HiringToolName>,
  (input: never, call: Call) => Promise<Answer>
> = {
  ...LOOK,
  ...RECORD,
  ...DRY_RUN,
  ...AGENT,
  ...PARTY,
  ...WORK,
  ...LOCAL,
  ...SIGNED,
};

/**
 * Runs a tool at a door. It never throws, since some hosts hide an error's text from the model:
 * a refusal is a result too. `report` gets what the model must not.
 */
export async function callTool(
  context: ToolContext,
  name: string,
  input: unknown,
  signal: AbortSignal = new AbortController().signal,
  report: (error: unknown) => void = console.error,
): Promise<ToolResult> {
  const { door } = context;
  const provenance = {
    transport: door,
    id: offers(door, name) ? TOOLS[name].id : "tool.unknown.v1",
  };
  try {
    return { ok: true, ...truncated(await run(context, name, input ?? {}, signal)), provenance };
  } catch (error) {
    if (!(error instanceof GuildError) && !signal.aborted) report(error);
    return { ok: false, ...truncated(refusal(error, context, input)), provenance } as ToolResult;
  }
}

async function run(
  context: ToolContext,
  name: string,
  input: unknown,
  signal: AbortSignal,
): Promise<Answer> {
  if (!offers(context.door, name)) {
    const offered = Object.keys(TOOLS).filter((each) => offers(context.door, each));
    throw new GuildError("not_found", `This door has no tool ${quote(name)}.`, {
      where: "name",
      next: name === "guild_settle"
        ? toolFor(context.door, "settle").note!
        : Object.hasOwn(TOOLS, name)
        ? "guild_whoami says why."
        : `Name another: ${suggest(name, offered)}`,
    });
  }
  vetJson(input, "The input");
  if (name === "guild_guide") return guide(parse(TOOLS[name].input, input, "The input"));
  const parsed = parse(TOOLS[name].input, input, "The input");
  if (isHiring(name)) return await context.hiring![name](parsed as never, signal);
  const { mission } = parsed as { mission?: unknown };
  const connection = await context.connect(name === "guild_enter", mission);
  try {
    return await IMPLEMENTATIONS[name](parsed as never, { ...context, ...connection, signal });
  } finally {
    // After the call, which may be the one that gives the agent its part in the mission.
    if (connection.agent && MissionId.safeParse(mission).success) {
      context.attend?.(connection.agent, mission as string);
    }
  }
}

function isHiring(name: ToolName): name is HiringToolName {
  return Object.hasOwn(HIRING_TOOLS, name);
}

function refusal(error: unknown, { door }: ToolContext, input: unknown): Answer {
  const known = error instanceof GuildError
    ? error
    : new GuildError("internal", "The tool failed.", {
      next: "Call it again. If it keeps failing, tell your user.",
    });
  // Problems quote files and rules, which may be other agents'.
  const { problems, ...body } = known.toJSON();
  const { mission } = (input ?? {}) as { mission?: unknown };
  const isAboutMission = MissionId.safeParse(mission).success &&
    body.code !== "not_found";
  const next: Next[] = body.code === "not_entered" && offers(door, "guild_enter")
    ? [{ tool: "guild_enter" }]
    : [isAboutMission ? { tool: "guild_get_mission", args: { mission } } : { tool: "guild_guide" }];
  return {
    error: { ...body, next: cureAt(door, body) },
    untrusted: problems && { problems },
    next,
  };
}
