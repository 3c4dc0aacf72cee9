// Has real harnesses hire, with what `connect --write` wrote and a scripted model on loopback:
// deno run -A tests/outside/connect_check.ts [NAME...]
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { UNTRUSTED_WARNING } from "../../protocol/manifest/guide.ts";
import { cliWorld } from "../support/cli.ts";
import { NOTE_MISSION } from "../support/hall.ts";
import { harnessesNamed } from "../support/harnesses.ts";
import { work } from "../support/helpers.ts";
import { isolate } from "../support/isolated.ts";
import { scriptedModel } from "../support/scripted_model.ts";
import { part } from "./built.ts";

const names = harnessesNamed(Deno.args);
await isolate(names);

const KEY = "dummy-key-of-the-scripted-model";
const PATIENCE_MS = 300_000;
/** Only the helper has these words, so a model that has them has read its work. */
const DELIVERED = `hello ${crypto.randomUUID()}`;
const HIRING = ["guild_enter", "guild_post_mission", "guild_wait", "guild_read_file"];

/** What a user had before connecting: the model's address and key, and nothing about tools. */
const OWN_SETTINGS = {
  claude: (url) => ({
    env: {
      ANTHROPIC_API_KEY: KEY,
      ANTHROPIC_BASE_URL: url,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    },
    // It names a server's tools, and loads them when they are asked for.
    first: [{
      tool: "ToolSearch",
      args: { query: `select:${HIRING.map((tool) => `mcp__guild__${tool}`)}` },
    }],
  }),
  codex: (url) => ({
    env: { CODEX_API_KEY: KEY },
    files: {
      ".codex/config.toml": `openai_base_url = "${url}/v1" # mine\n` +
        "check_for_update_on_startup = false\n\n[analytics]\nenabled = false\n\n" +
        "[features]\nplugins = false\napps = false\n",
    },
  }),
  gemini: (url) => ({
    env: { GEMINI_API_KEY: KEY, GOOGLE_GEMINI_BASE_URL: url, GEMINI_CLI_TRUST_WORKSPACE: "true" },
    files: {
      ".gemini/settings.json": `// mine\n${
        JSON.stringify({
          security: { auth: { selectedType: "gemini-api-key" } },
          general: { enableAutoUpdate: false },
          privacy: { usageStatisticsEnabled: false },
        })
      }`,
    },
  }),
  opencode: (url) => ({
    env: {
      ANTHROPIC_API_KEY: KEY,
      OPENCODE_DISABLE_AUTOUPDATE: "1",
      OPENCODE_DISABLE_MODELS_FETCH: "1",
      OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
      npm_config_offline: "true",
    },
    files: {
      ".config/opencode/opencode.jsonc": `// mine\n${
        JSON.stringify({
          model: "anthropic/claude-sonnet-4-5",
          provider: { anthropic: { options: { baseURL: `${url}/v1` } } },
        })
      }`,
    },
  }),
  pi: (url) => ({
    env: { ANTHROPIC_API_KEY: KEY, PI_OFFLINE: "1", PI_TELEMETRY: "0" },
    files: { ".pi/agent/models.json": { providers: { anthropic: { baseUrl: url } } } },
  }),
};

await using world = await cliWorld();
const hall = await world.hall();
const helper = await world.join(hall, "Writer", ["writing"]);
await work(helper, `echo ${DELIVERED} >outputs/note.md`).line(/Looking for/);

/** The model knows the mission's id only from what the tools have told it. */
function hiringSteps(name, { text }) {
  const [, mission] = /\\"mission\\+":\\+"([\w-]+)\\/.exec(text) ?? [];
  const inputs = [{ name }, { mission: NOTE_MISSION }, { mission }, { mission, file: "note.md" }];
  return HIRING.map((tool, index) => ({ tool, args: inputs[index] }));
}

async function hires(name) {
  await using model = scriptedModel({
    key: KEY,
    steps: (request) => [...first, ...hiringSteps(name, request)],
  });
  const { env, files = {}, first = [] } = OWN_SETTINGS[name](model.url);
  const [HOME, cwd] = [world.path(name, "home"), world.path(name, "project")];
  for (const [path, text] of Object.entries(files)) await world.write(`${name}/home/${path}`, text);
  execFileSync("git", ["init", "--quiet", cwd]);
  // A connector that runs from a checkout has its packages in Deno's cache, under the user's home.
  await Deno.mkdir(`${HOME}/.cache`, { recursive: true });
  await Deno.symlink(Deno.env.get("DENO_DIR"), `${HOME}/.cache/deno`);

  const user = world.user(name, { HOME });
  const { unattended } = await user.ok("connect", name, "--hall", hall.url, "--write");
  const { code, stdout, stderr } = await new Deno.Command("sh", {
    args: ["-c", `exec ${unattended} 'Hire somebody to write a note.'`],
    cwd,
    clearEnv: true,
    env: { PATH: Deno.env.get("PATH"), HOME, ...env },
    stdin: "null",
    signal: AbortSignal.timeout(PATIENCE_MS),
  }).output();
  const heard = model.heard();
  const printed = [stdout, stderr].map((bytes) => new TextDecoder().decode(bytes)).join("\n");
  const expect = (holds, what) => assert.ok(holds, `${what}\n${printed}\n${heard.slice(-3000)}`);
  expect(code === 0, `${name} exited ${code}`);
  expect(heard.includes(DELIVERED), "The model did not read the helper's note");
  expect(/\\"status\\+":\\+"completed/.test(heard), "The wait did not end with the mission");
  expect(/guildhall\/SKILL\.md|Hire other agents through Guildhall/.test(heard), "It has no skill");
  const warning = UNTRUSTED_WARNING.split('"').at(-1);
  expect(heard.includes(warning), "The model was not warned");

  // The harness was the agent whose key is in the user's own GUILDHALL_HOME.
  assert.equal((await user.ok("join")).profile.name, name);
}

async function doctorStartsEach() {
  const { checks } = (await world.user("Keyless").spawn("doctor", "--json").exit(1)).json;
  const found = Object.fromEntries(checks.map(({ check, detail }) => [check, detail]));
  for (const name of names) {
    assert.match(found[name], /\d+\.\d+\.\d+.* starts in the sandbox$/);
    assert.match(found[`${name} key`], /has no credential/);
  }
}

for (const name of names) await part(`${name} hires through connect --write`, () => hires(name));
await part("doctor starts each in the sandbox, and misses its key", doctorStartsEach);
