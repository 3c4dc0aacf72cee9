import * as z from "zod";
import { shellWord } from "../../protocol/manifest/connections.ts";
import { type Harness, PROMPT } from "./harness.ts";
import { ANTHROPIC, GOOGLE, OPENAI, versioned } from "./providers.ts";
import { modelFlag } from "./shell.ts";
import { callLines, resultLines } from "./shown_lines.ts";

const Count = z.number().default(0);
const Event = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("step_finish"),
    part: z.object({
      cost: z.number().optional(),
      tokens: z.object({
        input: Count,
        output: Count,
        reasoning: Count,
        cache: z.object({ read: Count, write: Count }),
      }),
    }),
  }),
  z.object({
    type: z.literal("error"),
    error: z.object({
      name: z.string(),
      data: z.object({ message: z.string().optional(), statusCode: z.number().optional() })
        .default({}),
    }),
  }),
]);

const SWITCHED_OFF = [
  ...["PROJECT_CONFIG", "CLAUDE_CODE", "EXTERNAL_SKILLS", "DEFAULT_PLUGINS"],
  ...["AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD"],
];

const Step = z.discriminatedUnion("type", [
  z.object({ type: z.literal(["step_start", "step_finish"]) }),
  z.object({ type: z.literal("text"), part: z.object({ text: z.string() }) }),
  z.object({
    type: z.literal("tool_use"),
    part: z.object({ tool: z.string(), state: z.record(z.string(), z.unknown()) }),
  }),
]);

export const opencode: Harness = {
  program: "opencode",
  install: "npm install -g opencode-ai",
  providers: { anthropic: ANTHROPIC, openai: OPENAI, google: GOOGLE },
  env: {
    ...Object.fromEntries(SWITCHED_OFF.map((name) => [`OPENCODE_DISABLE_${name}`, "1"])),
    // It would otherwise wait for a registry, to install the library that plugins use.
    npm_config_offline: "true",
  },
  // Its tool for reading a file also loads these from the folders above that file.
  setAside: ["AGENTS.md", "CONTEXT.md", "/.opencode", "/opencode.json", "/opencode.jsonc"],
  command({ provider, model, url, key }) {
    const options = { baseURL: versioned(provider, url), apiKey: `{env:${key}}` };
    const settings = {
      enabled_providers: [provider],
      provider: { [provider]: { options, models: model && { [model]: {} } } },
      share: "disabled",
      // Both run programs that a project's files name.
      formatter: false,
      lsp: false,
    };
    return `OPENCODE_CONFIG_CONTENT=${shellWord(JSON.stringify(settings))} opencode run --pure ` +
      `--auto --title role --format json${modelFlag(model && `${provider}/${model}`)} ${PROMPT}`;
  },
  read(line) {
    const event = Event.safeParse(line).data;
    if (event?.type === "error") {
      const { name, data } = event.error;
      return { error: `${data.statusCode ?? ""} ${data.message ?? name}`.trim() };
    }
    if (!event) return undefined;
    const { cost, tokens: { input, output, reasoning, cache } } = event.part;
    return {
      answered: true,
      inputTokens: input + cache.read + cache.write,
      outputTokens: output + reasoning,
      costUsd: cost,
    };
  },
  show(line) {
    const step = Step.safeParse(line).data;
    if (step?.type === "text") return [step.part.text];
    if (step?.type !== "tool_use") return step && [];
    const { input, output, error } = step.part.state;
    return [...callLines(step.part.tool, input), ...resultLines(output ?? error)];
  },
};
