import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { parse as parseToml } from "@decimalturn/toml-patch";
import { parse as parseJsonc } from "jsonc-parser";
import { SKILL_FILE } from "../../packaging/layout.ts";
import {
  connectionSnippets,
  connectorLaunch,
  HARNESSES,
} from "../../protocol/manifest/connections.ts";
import { cliWorld } from "../../tests/support/cli.ts";
import { writeConnection } from "./write_connection.ts";

const HALL = "http://127.0.0.1:8000";
const LAUNCH = { command: 'C:\\a "b"\\déno', args: ["run"], env: { GUILDHALL_HOME: "/it's" } };
const FILES = { codex: ".codex/config.toml", gemini: ".gemini/settings.json" };

const read = (path) => Deno.readTextFileSync(path);
const dataOf = (harness, text) =>
  structuredClone((harness === "codex" ? parseToml : parseJsonc)(text.replace(/^\ufeff/, "")));
const write = (world, harness, { hall = HALL, ...variables } = {}) =>
  writeConnection(harness, connectorLaunch(hall, LAUNCH), { HOME: world.folder, ...variables });
const changes = (written) => written.map(({ change }) => change);

Deno.test("each harness gets what connect prints, and the skill, once", async () => {
  for (const { harness, config } of connectionSnippets(HALL, LAUNCH)) {
    await using world = await cliWorld();
    const written = await write(world, harness);
    assert.deepEqual(changes(written), ["created", "created"]);
    assert.deepEqual(dataOf(harness, read(written[0].path)), dataOf(harness, config));
    assert.equal(read(written[1].path), read(SKILL_FILE));
    assert.deepEqual(changes(await write(world, harness)), ["unchanged", "unchanged"]);
    assert.doesNotMatch(readdirSync(world.folder, { recursive: true }).join(), /draft/);
  }
});

Deno.test("every line of a user's file is kept, however it was saved", async () => {
  const toml =
    '# top\nmodel = "m" # why\nratio = 1.0\nbig = 9007199254740993\nday = 2026-01-02\n\n' +
    '[mcp_servers.other]\ncommand = "o" # mine\n\n[projects."/a.b"]\ntrust_level = "trusted"\n';
  const json =
    '// top\n{\n\t"mcpServers": {\n\t\t"other": {\n\t\t\t"command": "o"\n\t\t} // mine\n' +
    '\t},\n\t"big": 9007199254740993, /* why */\n}\n';
  for (const [harness, clean] of [["codex", toml], ["gemini", json]]) {
    for (const text of [clean, clean.trimEnd(), `\ufeff${clean.replaceAll("\n", "\r\n")}`]) {
      await using world = await cliWorld();
      const path = await world.write(FILES[harness], text);
      assert.deepEqual(changes(await write(world, harness)), ["updated", "created"]);
      const after = new TextDecoder("utf-8", { ignoreBOM: true }).decode(Deno.readFileSync(path));
      const lines = after.split("\n").values();
      for (const line of text.split("\n")) assert.ok(lines.some((each) => each === line), after);
      assert.equal(/(?<!\r)\n/.test(after), !text.includes("\r"));
      const { mcp_servers, mcpServers = mcp_servers } = dataOf(harness, after);
      assert.deepEqual(Object.keys(mcpServers).sort(), ["guild", "other"]);
      assert.deepEqual(changes(await write(world, harness)), ["unchanged", "unchanged"]);
    }
  }
});

Deno.test("a file with no settings, or with its servers on one line, takes the connector", async () => {
  for (
    const [harness, text] of [
      ["gemini", ""],
      ["gemini", "// kept"],
      ["gemini", "{ // kept\n}"],
      ["gemini", '{"mcpServers":{"kept":{}}}'],
      ["codex", "# kept"],
      ["codex", 'mcp_servers = { kept = { command = "o" } }\n'],
      ["codex", 'mcp_servers.kept.command = "o"\n[tui]\nx = 1\n'],
    ]
  ) {
    await using world = await cliWorld();
    const path = await world.write(FILES[harness], text);
    await write(world, harness);
    const { mcp_servers, mcpServers = mcp_servers } = dataOf(harness, read(path));
    assert.equal(mcpServers.guild.command, LAUNCH.command);
    assert.equal(read(path).includes("kept"), text !== "");
  }
});

Deno.test("another hall replaces the first, and the user's flags and choices stay", async () => {
  await using world = await cliWorld();
  const path = await world.write(
    FILES.codex,
    '[mcp_servers.guild]\ncommand = "old" # mine\nargs = ["mcp", "--hall", "x", "--share", "go"]\n' +
      'default_tools_approval_mode = "prompt"\n[mcp_servers.guild.env]\nOWN = "1"\n',
  );
  await write(world, "codex");
  await write(world, "codex", { hall: "http://127.0.0.1:9" });
  assert.match(read(path), /# mine/);
  assert.deepEqual(dataOf("codex", read(path)).mcp_servers.guild, {
    command: LAUNCH.command,
    args: ["run", "mcp", "--hall", "http://127.0.0.1:9", "--share", "go"],
    default_tools_approval_mode: "prompt",
    required: true,
    env: { OWN: "1", ...LAUNCH.env },
  });
});

Deno.test("with no hall, newly named helpers replace those from before", async () => {
  await using world = await cliWorld();
  const user = world.user("Hirer", { HOME: world.folder });
  await user.ok("connect", "codex", "--with", "claude", "--write");
  await user.ok("connect", "codex", "--with", "codex", "--write");
  const { args } = dataOf("codex", read(world.path(FILES.codex))).mcp_servers.guild;
  assert.deepEqual(args.slice(args.indexOf("mcp")), ["mcp", "--with", "codex"]);
});

Deno.test("a file that cannot be merged is left alone, and is not quoted", async () => {
  for (
    const [harness, text, why] of [
      ["gemini", '{\n"key": hunter2\n}', /not valid JSON at line 2/],
      ["codex", 'a = 1\nkey = "hunter2\n', /not valid TOML at line 2/],
      ["gemini", "null", /named settings at its top/],
      ["gemini", '{"mcpServers": []}', /under "mcpServers"/],
      ["gemini", '{"mcpServers": {}, "mcpServers": {}}', /cannot be edited safely/],
      ["codex", '[mcp_servers.guild]\nurl = "http://127.0.0.1/mcp"', /not the connector/],
      ["codex", new Uint8Array([0x23, 0xe9, 0x0a]), /not UTF-8/],
    ]
  ) {
    await using world = await cliWorld();
    const path = await world.write(FILES[harness], text);
    const before = Deno.readFileSync(path);
    await assert.rejects(write(world, harness), ({ code, message }) => {
      assert.match(message, why);
      return code === "invalid_input" && message.includes(path) && !message.includes("hunter2");
    });
    assert.deepEqual(Deno.readFileSync(path), before);
    assert.equal(readdirSync(world.folder, { recursive: true }).length, 2);
  }
});

Deno.test("a linked file stays a link, and keeps its mode", async () => {
  await using world = await cliWorld();
  const real = await world.write("dotfiles/claude.json", "{}");
  await Deno.chmod(real, 0o640);
  await Deno.symlink(real, world.path(".claude.json"));
  await write(world, "claude");
  assert.ok(Deno.lstatSync(world.path(".claude.json")).isSymlink);
  assert.equal(Deno.statSync(real).mode & 0o777, 0o640);
  assert.ok(JSON.parse(read(real)).mcpServers.guild);
});

Deno.test("a harness's own variable moves its settings", async () => {
  await using world = await cliWorld();
  const moved = Object.fromEntries(
    ["CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "XDG_CONFIG_HOME", "PI_CODING_AGENT_DIR"]
      .map((name) => [name, world.path(name)]),
  );
  await world.write("XDG_CONFIG_HOME/opencode/opencode.jsonc", "{}");
  const paths = [];
  for (const harness of HARNESSES) paths.push((await write(world, harness, moved))[0].path);
  assert.deepEqual(
    paths,
    [
      "CLAUDE_CONFIG_DIR/.claude.json",
      "CODEX_HOME/config.toml",
      ".cursor/mcp.json",
      "GEMINI_CLI_HOME/.gemini/settings.json",
      "XDG_CONFIG_HOME/opencode/opencode.jsonc",
      "PI_CODING_AGENT_DIR/mcp.json",
    ].map((path) => world.path(path)),
  );
});
