import { GuildError } from "../../protocol/errors.ts";
import type { Profile } from "../../protocol/manifest/agent.ts";
import { offers, type ToolName, TOOLS } from "../../protocol/manifest/tools.ts";
import { MissionId } from "../../protocol/mission/names.ts";
import { NO_FILES } from "../hire/input_sources.ts";
import { callTool } from "../tools/call.ts";
import type { ToolContext } from "../tools/context.ts";
import type { ToolResult } from "../tools/result.ts";
import { askAboutPacts, expectConsent } from "./consent.ts";
import { type Action, needsConsent, page, update } from "./page.ts";
import { checkFingerprint, connectHere, freshProfile, remember } from "./session.ts";
import { whyAbsent } from "./tool_availability.ts";

const SHOWN_ACTIONS = 20;
const GATED: readonly ToolName[] = ["guild_accept_pact", "guild_settle"];
const ABSENT_NOTE = "Needs consent: see guild_whoami.";

let calls = 0;

/** Runs a tool for the page's agent, where the person can see it. It never throws. */
export async function runTool(
  tool: ToolName,
  input: unknown,
  signal?: AbortSignal,
): Promise<ToolResult> {
  const id = ++calls;
  show({ id, tool, status: "running" });
  if (tool === "guild_whoami") await catchUp({ asking: true });
  const result = await callTool(contextOf(), tool, input, signal);
  if (tool === "guild_enter" && result.ok) await remember(result.agent as Profile);
  if (tool !== "guild_whoami") await catchUp({ asking: true });

  const named = result.mission ?? (input as { mission?: unknown } | undefined)?.mission;
  show({
    id,
    tool,
    status: result.ok ? "done" : "refused",
    mission: MissionId.safeParse(named).data,
    refusal: result.ok ? undefined : result.error.message,
  });
  return withConsentNotes(result);
}

function contextOf(): ToolContext {
  return {
    door: "webmcp",
    origin: location.origin,
    files: {
      ...NO_FILES,
      declaration: async (site) => (await import("./site_reader.ts")).readDeclaration(site),
    },
    settle: async (moves) => (await import("./settling.ts")).carryOut(moves),
    connect: (entering) => connectHere("webmcp", entering),
    async consent(commitment): Promise<void> {
      const { agent } = await connectHere("webmcp");
      if (agent) return await expectConsent(agent, commitment);
      throw new GuildError("not_entered", "The person has just forgotten this agent.", {
        next: "Ask them before you enter again.",
      });
    },
    absent: () =>
      Object.fromEntries(
        Object.keys(TOOLS).filter((name) => offers("webmcp", name)).flatMap((name) => {
          const why = whyAbsent(name, TOOLS[name].kind);
          return why ? [[name, why]] : [];
        }),
      ),
  };
}

/**
 * Brings the page level with the hall and, if `asking`, puts due pacts before the person. If that
 * fails, each signature still makes its own check.
 */
export async function catchUp({ asking }: { asking: boolean }): Promise<void> {
  try {
    await checkFingerprint();
    const { agent } = await connectHere("webmcp");
    if (!agent) return;
    const profile = await freshProfile(agent);
    if (!needsConsent(profile) || profile.revoked) update({ consents: [] });
    else if (asking) await askAboutPacts(agent);
  } catch (error) {
    if (!(error instanceof GuildError)) console.error(error);
  }
}

/** Marks the next tools that wait for the person's consent. */
function withConsentNotes(result: ToolResult): ToolResult {
  const next = result.next.map((step) =>
    GATED.includes(step.tool) && whyAbsent(step.tool, "act") ? { ...step, note: ABSENT_NOTE } : step
  );
  return { ...result, next };
}

function show(action: Action): void {
  const others = page.actions.filter(({ id }) => id !== action.id);
  update({ actions: [action, ...others].slice(0, SHOWN_ACTIONS) });
}
