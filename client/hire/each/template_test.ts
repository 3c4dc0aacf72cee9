import assert from "node:assert/strict";
import { scratch } from "../../../cli/files/test_scratch.ts";
import { parseMissionYaml } from "../../../protocol/mission/mission_yaml.ts";
import { PathPolicy } from "../../../protocol/rules/patch/glob.ts";
import { compilePattern } from "../../../protocol/rules/pattern.ts";
import { utf8 } from "../../../protocol/text/decode.ts";
import { planEach } from "./plan.ts";
import { fill, placeholdersOf } from "./template.ts";

const withRule = (rule) => ({ roles: { r: { outputs: { o: [rule] } } } });
function filled(rule, value) {
  placeholdersOf(withRule(rule));
  return fill(withRule(rule), () => value).roles.r.outputs.o[0];
}
const refusedFor = (pattern) => (error) => pattern.test(JSON.stringify(error));

Deno.test("a real shell reads a value to the letter, wherever it stands", async () => {
  await using dir = scratch();
  const values = ["a  b", "it's", `"; touch x; "`, "'; touch x; '", "$(touch x) `touch x` $HOME"];
  values.push("one\ntouch x\n", "\\", "*", "", "{{v}} $& #");
  const commands = {
    "printf '[%s]' {{v}}": "[V]",
    "printf '[%s]' 'a {{v}} b'": "[a V b]",
    'printf "[%s]" "a {{v}} \\" {{ v }}"': '[a V " V]',
    'a=1; printf "[%s]" "$a{{v}}" ${a}{{v}}$(echo 2){{v}}': "[1V][1V2V]",
    "# it's a note\nprintf '[%s]' \\\n  \\'{{v}} a#{{v}}": "['V][a#V]",
    'export VALUE={{v}}; sh -c \'printf "[%s]" "$VALUE"\'': "[V]",
  };
  for (const [run, expected] of Object.entries(commands)) {
    for (const value of values) {
      const args = ["-c", filled({ run }, value).run];
      const { stdout } = await new Deno.Command("sh", { args, cwd: dir.at(".") }).output();
      assert.equal(
        new TextDecoder().decode(stdout),
        expected.replaceAll("V", () => value),
        args[1],
      );
    }
  }
  assert.deepEqual([...Deno.readDirSync(dir.at("."))], []);
});

Deno.test("a placeholder is refused where no quoting would hold", () => {
  const commands = [
    "true # {{v}}",
    "cat <<E\n{{v}}\nE",
    "cat <\\\n<E\n{{v}}\nE",
    "echo `echo {{v}}`",
    'echo "$(echo "{{v}}")"',
    'echo "$(case a in a) echo {{v}};; esac)"',
    "echo ${a:-{{v}}}",
    "echo $(( {{v}} ))",
    "echo ${{v}}",
    "echo $'{{v}}'",
    "sh -c 'echo {{v}}'",
    '/bin/bash -o pipefail -ec "echo {{v}}"',
    "eval echo {{v}}",
  ];
  for (const setup of commands) {
    assert.throws(() => filled({ setup }, "x"), refusedFor(/export VALUE=/), setup);
  }
  assert.equal(filled({ run: "sh check.sh {{v}}" }, "x").run, "sh check.sh 'x'");
});

Deno.test("a value means only itself in a pattern, a glob and a path", () => {
  const { pattern } = compilePattern(filled({ matches: ["^{{v}}$"] }, "a.*|(b)-[c]\\").matches[0]);
  assert.deepEqual(["a.*|(b)-[c]\\", "ab"].map(pattern.test), [true, false]);
  const policy = new PathPolicy(filled({ allow: ["src/{ {{v}},z}"] }, "[id]*,b"));
  const kinds = ["src/ [id]*,b", "src/ ix", "src/b"].map((path) => policy.rule(path).kind);
  assert.deepEqual(kinds, ["allowed", "not_allowed", "not_allowed"]);
  for (const value of ["../secret", "/etc", "", "a/../..", ".git"]) {
    for (const data of [{ inputs: "{{v}}" }, { sealed: [{ path: "a/{{v}}" }] }]) {
      assert.throws(() => fill(data, () => value), refusedFor(/cannot stand here/));
    }
    assert.throws(() => filled({ hidden: "{{v}}" }, value), refusedFor(/cannot stand here/));
  }
});

Deno.test("rows fill text once, and columns that are unknown or unused are named", () => {
  const rows = { name: "r.csv", bytes: utf8('Id,Full Name,note\na,"x: {{note}}\n- y",n\n') };
  const { tasks, warnings } = planEach({ goal: "\\{{a}} {{full_name}}" }, rows);
  assert.deepEqual([tasks[0].id, tasks[0].data()], ["a", { goal: "{{a}} x: {{note}}\n- y" }]);
  assert.match(warnings.join(), /does not use what is under "note"/);
  assert.throws(() => planEach({ goal: "{{nte}}" }, rows), refusedFor(/did you mean \\"note/));
  assert.throws(() => planEach({ "{{id}}": 1 }, rows), refusedFor(/only values are filled/));
  assert.throws(() => planEach({ goal: "same" }, rows), refusedFor(/the same one/));
  assert.throws(() => parseMissionYaml(utf8("goal: {{id}}")), refusedFor(/with a placeholder/));
});
