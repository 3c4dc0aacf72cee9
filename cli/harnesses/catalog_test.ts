import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { refusal, scriptedModel } from "../../tests/support/scripted_model.ts";
import { scratch } from "../files/test_scratch.ts";
import { resolveShare } from "../sandbox/share.ts";
import { knownHarnesses } from "./catalog.ts";
import { choose, harnessNamed } from "./choice.ts";
import { checkKey } from "./key_check.ts";

const manual = await Deno.readTextFile(new URL("../../docs/help.md", import.meta.url));
const EXAMPLE = /```yaml\n(.*?)```/s.exec(manual)[1];

async function known(file) {
  await using home = scratch(file === undefined ? {} : { "harnesses.yaml": file });
  return await knownHarnesses(home.root);
}
const builtIn = await known();
const chosen = (given, host, passed) => choose(harnessNamed(given, builtIn), host, passed);
const saying = (pattern) => (error) => {
  assert.equal(error.code, "invalid_input");
  assert.match(JSON.stringify(error), pattern);
  assert.doesNotMatch(JSON.stringify(error), /hunter2/);
  return true;
};

Deno.test("a --with value and the variables settle the provider, the model, the key and the address", () => {
  const all = { ANTHROPIC_API_KEY: "a", OPENAI_API_KEY: "o", GEMINI_API_KEY: "g" };
  const gateway = {
    ...all,
    ANTHROPIC_AUTH_TOKEN: "t",
    ANTHROPIC_BASE_URL: " https://gate.test/x/ ",
  };
  for (
    const [given, host, passed, expected] of [
      ["Claude", all, {}, "anthropic  ANTHROPIC_API_KEY https://api.anthropic.com"],
      ["claude:a/b", gateway, {}, "anthropic a/b ANTHROPIC_AUTH_TOKEN https://gate.test/x"],
      ["claude", gateway, all, "anthropic  ANTHROPIC_API_KEY https://gate.test/x"],
      ["codex:qwen3:8b", all, {}, "openai qwen3:8b OPENAI_API_KEY https://api.openai.com/v1"],
      ["pi:openai/a/b", all, {}, "openai a/b OPENAI_API_KEY https://api.openai.com/v1"],
      [
        "pi",
        { ...all, ANTHROPIC_API_KEY: " " },
        {},
        "openai  OPENAI_API_KEY https://api.openai.com/v1",
      ],
    ]
  ) {
    const { provider, model, key, url } = chosen(given, host, passed);
    assert.equal([provider, model, key, url].join(" "), expected);
  }
});

Deno.test("a wrong --with value, or a wrong variable, is refused with the cure", () => {
  const key = { ANTHROPIC_API_KEY: "hunter2" };
  for (
    const [given, host, pattern] of [
      ["cluade", key, /did you mean \\"claude/],
      ["constructor", key, /no harness/],
      ["claude,codex", key, /Name one harness/],
      ["claude:", key, /not the name of a model/],
      ["claude:--help", key, /not the name of a model/],
      ["claude:a b", key, /not the name of a model/],
      ["claude", {}, /Export .*ANTHROPIC_API_KEY.*setup-token/],
      ["pi:sonnet", key, /one of anthropic, openai, google/],
      ["pi:google/flash", key, /Export GEMINI_API_KEY\./],
      ["claude", { ...key, ANTHROPIC_BASE_URL: "localhost:4000" }, /ANTHROPIC_BASE_URL is not/],
      ["claude", { ...key, ANTHROPIC_BASE_URL: "https://me:hunter2@gate.test" }, /no password/],
    ]
  ) assert.throws(() => chosen(given, host), saying(pattern));
});

Deno.test("the manual's harness is read alike however it was saved", async () => {
  const windows = `\ufeff${EXAMPLE.replaceAll("\n", "\r\n")}`;
  for (const file of [EXAMPLE, windows, Buffer.from(windows, "utf16le")]) {
    const named = harnessNamed("mine:big", await known(file));
    assert.equal(
      named.harness.command(choose(named, { ACME_API_KEY: "k" })),
      "export GUILDHALL_PROVIDER=acme GUILDHALL_MODEL=big " +
        `GUILDHALL_BASE_URL=https://api.acme.example/v1\n${/command: (.*)/.exec(EXAMPLE)[1]}`,
    );
  }
  assert.deepEqual((await known(`${EXAMPLE}  env: { QUIET: 1 }`)).get("mine").env, { QUIET: "1" });
  assert.equal((await known("# none yet\n")).size, builtIn.size);
});

Deno.test("a fault in the user's harnesses is named with its place", async () => {
  for (
    const [file, pattern] of [
      [EXAMPLE.replace("command:", "comand:"), /did you mean \\"command/],
      [
        EXAMPLE.replace("[ACME_API_KEY]", "[sk-hunter2]"),
        /mine.providers.acme.keys\[0\].*not its value/,
      ],
      [EXAMPLE.replace("https://", ""), /acme.url.*begins with https/],
      [`${EXAMPLE}  read: clade`, /did you mean \\"claude/],
      [`${EXAMPLE}  env: { A: hunter2`, /line \d+/],
      [EXAMPLE + EXAMPLE, /must be unique/],
      ["mine: *other", /alias/],
    ]
  ) await assert.rejects(known(file), saying(pattern));
});

Deno.test("only an answer about the key itself counts as a rejection", async () => {
  let answer;
  await using model = scriptedModel({ key: "good", refuse: () => answer });
  const check = (api, value, key = "KEY") => checkKey(api, { url: model.url, key }, value);
  for (const api of ["anthropic", "openai", "gemini"]) {
    assert.deepEqual([await check(api, "good"), await check(api, "bad")], ["accepted", "rejected"]);
  }
  assert.equal(await check("anthropic", "bad", "CLAUDE_CODE_OAUTH_TOKEN"), "unknown");
  for (
    const [status, text, expected] of [
      [400, "API_KEY_INVALID", "rejected"],
      [401, "Missing scopes: api.model.read", "unknown"],
      ...[400, 403, 404, 429].map((status) => [status, "other", "unknown"]),
    ]
  ) {
    answer = refusal(status, text);
    assert.equal(await check("openai", "good"), expected);
  }
});

Deno.test("Codex outside node_modules is shared with its whole package", async () => {
  await using dir = scratch({
    "opt/codex/bin/codex": "#!/bin/sh",
    "opt/codex/codex-package.json": "{}",
  });
  Deno.symlinkSync(dir.at("opt/codex/bin/codex"), dir.at("codex"));
  const { paths } = resolveShare("codex", {
    writable: false,
    secrets: [],
    host: { PATH: dir.root },
  });
  assert.deepEqual(paths, [dir.at("opt/codex")]);
});
