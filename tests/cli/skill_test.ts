import assert from "node:assert/strict";
import { parse } from "yaml";
import { SKILL_FILE } from "../../packaging/layout.ts";
import { UNTRUSTED_WARNING } from "../../protocol/manifest/guide.ts";
import { offers, toolsOf } from "../../protocol/manifest/tools.ts";
import { cliWorld } from "../support/cli.ts";
import { sandboxTest } from "../support/sandbox.ts";

const SKILL = await Deno.readTextFile(SKILL_FILE);

const slug = (kept) =>
  `export const slug = (text) => text.toLowerCase().match(${kept}).join("-");\n`;
const tests = (cases) =>
  'import assert from "node:assert";\nimport test from "node:test";\n' +
  'import { slug } from "../src/slug.js";\n' +
  cases.map(([name, text, right]) =>
    `test("${name}", () => assert.equal(slug("${text}"), "${right}"));\n`
  ).join("");

Deno.test("the skill is short, has the head that harnesses ask for, and names real tools", () => {
  const { name, description } = parse(SKILL.split("---\n")[1]);
  assert.equal(name, "guildhall");
  assert.ok(description.length <= 1024 && SKILL.length < 4000);
  const named = SKILL.match(/guild_[a-z_]+/g);
  assert.deepEqual(named.filter((tool) => !offers("mcp-stdio", tool)), []);
});

Deno.test("a harness that drops a server's instructions still gets the warning", () => {
  assert.ok(
    toolsOf("mcp-stdio").some(({ description }) => description.includes(UNTRUSTED_WARNING)),
  );
});

sandboxTest(
  "the skill's mission is sound by the skill's check, until the bug is gone",
  async () => {
    await using world = await cliWorld();
    await world.write("mission.yaml", /```yaml\n([^]*?)```/.exec(SKILL)[1]);
    await world.write("app/package.json", { type: "module" });
    await world.write("app/src/slug.js", slug("/[a-z]+/g"));
    await world.write(
      "app/test/slug.test.js",
      tests([["joins words", "A b", "a-b"], ["keeps digits", "Route 66", "route-66"]]),
    );
    await world.write("heldout/test/more.test.js", tests([["starts with one", "4 U", "4-u"]]));
    const check = /`guildhall (check [^`]+)`/.exec(SKILL)[1].split(" ");
    const user = world.user("Hirer");

    const { baseline, warnings } = await user.ok(...check);
    assert.deepEqual([baseline.sound, warnings], [true, []]);
    await world.write("app/src/slug.js", slug("/[a-z0-9]+/g"));
    assert.match((await user.spawn(...check).exit(1)).stdout, /unsound[^]*keeps digits/);
  },
);
