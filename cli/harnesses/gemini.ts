import * as z from "zod";
import { type Harness, PROMPT } from "./harness.ts";
import { GOOGLE } from "./providers.ts";
import { freshSettings, modelFlag } from "./shell.ts";
import { callLines, resultLines } from "./shown_lines.ts";

const Tokens = z.object({ input_tokens: z.number(), total_tokens: z.number() });
const Event = z.discriminatedUnion("type", [
  z.object({ type: z.literal("tool_use") }),
  z.object({ type: z.literal("message"), role: z.literal("assistant") }),
  z.object({
    type: z.literal("result"),
    error: z.object({ message: z.string() }).optional(),
    stats: Tokens.extend({ models: z.record(z.string(), Tokens).default({}) }).optional(),
  }),
]);

const SETTINGS = {
  security: { auth: { selectedType: "gemini-api-key" } },
  advanced: { ignoreLocalEnv: true },
  general: { enableAutoUpdate: false },
  privacy: { usageStatisticsEnabled: false },
  hooksConfig: { enabled: false },
  skills: { enabled: false },
};

const Step = z.discriminatedUnion("type", [
  z.object({ type: z.literal("init"), model: z.string() }),
  z.object({ type: z.literal("message"), role: z.string(), content: z.string() }),
  z.object({ type: z.literal("tool_use"), tool_name: z.string(), parameters: z.unknown() }),
  z.object({
    type: z.literal("tool_result"),
    status: z.literal("success"),
    output: z.string().optional(),
  }),
  z.object({ type: z.literal("result"), status: z.literal("success") }),
]);

export const gemini: Harness = {
  program: "gemini",
  install: "npm install -g @google/gemini-cli",
  providers: { google: GOOGLE },
  // It runs unattended only in a folder that it trusts, and there no setting stops these.
  setAside: ["GEMINI.md", "/.gemini", "/.agents", "/.env"],
  command: ({ model }) =>
    `${freshSettings("GEMINI_CLI_HOME", { ".gemini/settings.json": SETTINGS })} && ` +
    `gemini --skip-trust --yolo --output-format stream-json${modelFlag(model)} -p ${PROMPT}`,
  read(line) {
    const event = Event.safeParse(line).data;
    if (event?.type !== "result") return event && { answered: true };
    const { stats, error } = event;
    // Left to choose, it asks a small model which one to use.
    const [busiest] = Object.entries(stats?.models ?? {})
      .sort(([, a], [, b]) => b.total_tokens - a.total_tokens);
    return {
      model: busiest?.[0],
      inputTokens: stats?.input_tokens,
      outputTokens: stats && stats.total_tokens - stats.input_tokens,
      error: error?.message,
    };
  },
  show(line) {
    const step = Step.safeParse(line).data;
    if (step?.type === "init") return [`Started, with ${step.model}.`];
    if (step?.type === "message") return step.role === "assistant" ? [step.content] : [];
    if (step?.type === "tool_use") return callLines(step.tool_name, step.parameters);
    return step?.type === "tool_result" ? resultLines(step.output) : step && ["Finished."];
  },
};
