import * as z from "zod";
import { type Harness, PROMPT } from "./harness.ts";
import { ANTHROPIC } from "./providers.ts";
import { modelFlag } from "./shell.ts";
import { callLines, resultLines } from "./shown_lines.ts";

const Count = z.number().default(0);
const Event = z.discriminatedUnion("type", [
  z.object({ type: z.literal("system"), subtype: z.literal("init"), model: z.string() }),
  z.object({ type: z.literal("assistant"), message: z.object({ model: z.string() }) }),
  z.object({
    type: z.literal("result"),
    subtype: z.string().optional(),
    is_error: z.boolean().optional(),
    api_error_status: z.number().nullish(),
    result: z.string().optional(),
    total_cost_usd: z.number().optional(),
    usage: z.object({
      input_tokens: Count,
      cache_creation_input_tokens: Count,
      cache_read_input_tokens: Count,
      output_tokens: Count,
    }).optional(),
  }),
]);

const Redraw = z.object({ type: z.literal("system"), subtype: z.string().startsWith("ui_") });
const Said = z.object({
  type: z.enum(["assistant", "user"]),
  message: z.object({ content: z.array(z.looseObject({ type: z.string() })) }),
});

export const claude: Harness = {
  program: "claude",
  install: "npm install -g @anthropic-ai/claude-code",
  providers: {
    anthropic: {
      ...ANTHROPIC,
      // In Claude Code's own order, so that a gateway's token is not passed over for a real key.
      keys: ["ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN"],
      advice: "For a subscription, `claude setup-token` prints the CLAUDE_CODE_OAUTH_TOKEN.",
    },
  },
  env: { CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1" },
  // Safe mode loads no instructions, skills or hooks, but would still take a project's settings.
  command: ({ model }) =>
    "claude --safe-mode --setting-sources '' --strict-mcp-config --no-session-persistence " +
    `--dangerously-skip-permissions --output-format stream-json --verbose${modelFlag(model)} ` +
    `-p ${PROMPT}`,
  read(line) {
    const event = Event.safeParse(line).data;
    if (event?.type === "system") return { model: event.model };
    if (event?.type === "assistant") return { answered: event.message.model !== "<synthetic>" };
    if (!event) return undefined;
    const { usage, is_error, api_error_status, result, subtype } = event;
    return {
      inputTokens: usage &&
        usage.input_tokens + usage.cache_creation_input_tokens + usage.cache_read_input_tokens,
      outputTokens: usage?.output_tokens,
      costUsd: event.total_cost_usd,
      error: is_error ? `${api_error_status ?? ""} ${result ?? subtype}`.trim() : "",
    };
  },
  show(line) {
    if (Redraw.safeParse(line).success) return [];
    const event = Event.safeParse(line).data;
    if (event?.type === "system") return [`Started, with ${event.model}.`];
    if (event?.type === "result") {
      return [event.is_error ? `Failed: ${event.result ?? event.subtype}` : "Finished."];
    }
    return Said.safeParse(line).data?.message.content.flatMap((
      { type, text, name, input, content },
    ) =>
      type === "tool_use"
        ? callLines(String(name), input)
        : type === "tool_result"
        ? resultLines(content)
        : typeof text === "string"
        ? [text]
        : []
    );
  },
};
