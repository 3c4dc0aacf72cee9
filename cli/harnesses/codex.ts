import * as z from "zod";
import { shellWord } from "../../protocol/manifest/connections.ts";
import { type Harness, PROMPT } from "./harness.ts";
import { OPENAI } from "./providers.ts";
import { freshSettings, modelFlag } from "./shell.ts";
import { callLines, resultLines } from "./shown_lines.ts";

const Event = z.discriminatedUnion("type", [
  z.object({ type: z.literal("item.completed"), item: z.object({ type: z.string() }) }),
  z.object({ type: z.literal("turn.failed"), error: z.object({ message: z.string() }) }),
  z.object({
    type: z.literal("turn.completed"),
    usage: z.object({ input_tokens: z.number(), output_tokens: z.number() }),
  }),
]);

const SETTINGS = [
  "project_doc_max_bytes=0",
  "features.hooks=false",
  "features.plugins=false",
  "features.apps=false",
  "analytics.enabled=false",
  "check_for_update_on_startup=false",
];

const Step = z.object({
  type: z.string(),
  item: z.looseObject({
    type: z.string(),
    text: z.string().optional(),
    message: z.string().optional(),
  }).optional(),
});

export const codex: Harness = {
  program: "codex",
  install: "npm install -g @openai/codex",
  providers: {
    openai: {
      ...OPENAI,
      keys: ["CODEX_API_KEY", "OPENAI_API_KEY"],
      advice: "A ChatGPT login is a file that the model could read, so it is not used.",
    },
  },
  setAside: ["/.codex", "/.agents"],
  command({ model, url, key }) {
    // A provider of our own takes either variable, and uses HTTP where the built-in one would try
    // a WebSocket first.
    const provider = `{name="OpenAI",base_url=${JSON.stringify(url)},env_key="${key}"}`;
    const settings = [
      ...SETTINGS,
      "model_provider=guildhall",
      `model_providers.guildhall=${provider}`,
    ];
    return `${freshSettings("CODEX_HOME")} && codex exec --json --ephemeral --ignore-rules ` +
      `--dangerously-bypass-approvals-and-sandbox${modelFlag(model)} ` +
      `${settings.map((setting) => `-c ${shellWord(setting)}`).join(" ")} ${PROMPT}`;
  },
  read(line) {
    const event = Event.safeParse(line).data;
    if (event?.type === "item.completed") return { answered: event.item.type !== "error" };
    if (event?.type === "turn.failed") return { error: event.error.message };
    return event &&
      { inputTokens: event.usage.input_tokens, outputTokens: event.usage.output_tokens };
  },
  show(line) {
    const { type, item } = Step.safeParse(line).data ?? {};
    if (type === "thread.started" || type === "turn.started") return [];
    if (type === "turn.completed") return ["Finished."];
    if (item?.type === "command_execution") {
      if (type === "item.completed") return resultLines(item.aggregated_output);
      return type === "item.started" ? callLines(item.type, item) : [];
    }
    if (!item) return undefined;
    return type === "item.completed" ? [item.text ?? item.message ?? JSON.stringify(item)] : [];
  },
};
