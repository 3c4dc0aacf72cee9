import * as z from "zod";
import { type Harness, PROMPT } from "./harness.ts";
import { ANTHROPIC, GOOGLE, OPENAI, versioned } from "./providers.ts";
import { freshSettings, modelFlag } from "./shell.ts";
import { callLines, resultLines } from "./shown_lines.ts";

const Count = z.number().default(0);
const TurnEnd = z.object({
  type: z.literal("turn_end"),
  message: z.object({
    model: z.string().optional(),
    errorMessage: z.string().optional(),
    usage: z.object({
      input: Count,
      output: Count,
      cacheRead: Count,
      cacheWrite: Count,
      cost: z.object({ total: z.number() }).optional(),
    }),
  }),
});

const Step = z.discriminatedUnion("type", [
  z.object({ type: z.literal("tool_execution_start"), toolName: z.string(), args: z.unknown() }),
  z.object({ type: z.literal("tool_execution_end"), result: z.object({ content: z.unknown() }) }),
  z.object({
    type: z.literal("message_end"),
    message: z.object({
      role: z.literal("assistant"),
      content: z.array(z.object({ text: z.string().optional() })),
      errorMessage: z.string().optional(),
    }),
  }),
]);
/** Each of these repeats what a `Step` says. */
const Repeat = z.object({
  type: z.string().regex(/^(session|(agent|turn|message|tool_execution)_\w+)$/),
});

export const pi: Harness = {
  program: "pi",
  install: "npm install -g @earendil-works/pi-coding-agent",
  providers: { anthropic: ANTHROPIC, openai: OPENAI, google: GOOGLE },
  env: { PI_OFFLINE: "1", PI_TELEMETRY: "0" },
  command({ provider, model, url }) {
    const baseUrl = provider === "google" ? versioned(provider, url) : url;
    const files = { "models.json": { providers: { [provider]: { baseUrl } } } };
    return `${freshSettings("PI_CODING_AGENT_DIR", files)} && pi --no-approve --no-context-files ` +
      "--no-extensions --no-skills --no-prompt-templates --no-mcp --no-session " +
      `--mode json${modelFlag(model && `${provider}/${model}`)} -p ${PROMPT}`;
  },
  // It exits 0 after a provider's refusal, so only the last turn tells.
  read(line) {
    const message = TurnEnd.safeParse(line).data?.message;
    if (!message) return undefined;
    const { model, errorMessage = "", usage } = message;
    return {
      model,
      answered: errorMessage === "",
      error: errorMessage,
      inputTokens: usage.input + usage.cacheRead + usage.cacheWrite,
      outputTokens: usage.output,
      costUsd: usage.cost?.total,
    };
  },
  show(line) {
    const step = Step.safeParse(line).data;
    if (!step) return Repeat.safeParse(line).success ? [] : undefined;
    if (step.type === "tool_execution_start") return callLines(step.toolName, step.args);
    if (step.type === "tool_execution_end") return resultLines(step.result.content);
    const { content, errorMessage } = step.message;
    return [
      ...content.flatMap(({ text }) => text ?? []),
      ...errorMessage ? [`Failed: ${errorMessage}`] : [],
    ];
  },
};
