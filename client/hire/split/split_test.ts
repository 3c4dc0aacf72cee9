import assert from "node:assert/strict";
import { MissionFile } from "../../../protocol/mission/mission_file.ts";
import { utf8 } from "../../../protocol/text/decode.ts";
import { NO_FILES } from "../input_sources.ts";
import { joinOutputs } from "./join.ts";
import { planSplit } from "./plan.ts";

const COVERS = { rule: "covers", source: "t", key: "id" };
const file = (name, text) => ({ name, bytes: utf8(text) });

async function split(name, text, into, sample) {
  const rules = [
    COVERS,
    ...sample ? [{ rule: "answers", sealed: "s", key: "id", field: "a" }] : [],
  ];
  const mission = MissionFile.parse({
    title: "T",
    goal: "G",
    inputs: [{ name: "guide.md", text: "g" }, { name, text }],
    sealed: sample ? [{ name: "s", text: sample }] : [],
    roles: { r: { skills: ["x"], outputs: { "o.csv": rules } } },
  });
  const input = { ...file(name, text), index: 1, public: [] };
  return (await planSplit(mission, input, into, NO_FILES)).tasks.map(({ data }) => data());
}
const shardsOf = async (...args) => (await split(...args)).map(({ inputs }) => inputs[0].text);

Deno.test("each format is cut between records, which stay as they were written", async () => {
  assert.deepEqual(await shardsOf("t.csv", '\ufeffid;x\r\n007;"a\r\nb"\r\n\r\n2;=1\r\n3;""""', 2), [
    'id;x\n007;"a\r\nb"\n',
    'id;x\n2;=1\n3;""""\n',
  ]);
  const [a, b] = ['{"id":12345678901234567890,"x":[{"y":"}"}]}', '{"id":1.0}'];
  assert.deepEqual(await shardsOf("t.json", `[${a}, ${b}]`, 2), [`[\n${a}\n]\n`, `[\n${b}\n]\n`]);
  assert.deepEqual(await shardsOf("t.jsonl", `${a}\r\n\r\n${b}`, 2), [`${a}\n`, `${b}\n`]);
  await assert.rejects(split("t.csv", "id\n1\n", 2), /1 record, too few for 2 shards/);
});

Deno.test("a sealed sample is cut to each shard, or refused", async () => {
  const cut = (sample) => split("t.csv", "id\n1\n2\n3\n4\n", 2, sample);
  const shards = await cut("a,id\ny,4\nx,1\n");
  assert.deepEqual(shards.map(({ sealed }) => sealed.map(({ text }) => text)), [
    ["a,id\nx,1\n"],
    ["a,id\ny,4\n"],
  ]);
  const refused = (pattern) => ({ problems }) => pattern.test(problems[0].message);
  await assert.rejects(cut("id,a\n1,x\n"), refused(/no answer for shard 2 \(t.csv, lines 4 to 5/));
  await assert.rejects(cut("id,a\n1,x\n9,y\n"), refused(/no record of t.csv has the key "9"/));
});

Deno.test("outputs are joined in the input's order, however helpers laid them out", () => {
  const inputs = [file("t.csv", "id\nb\na\n"), file("t.csv", "id\nd\nc\n")];
  const join = (name, texts, rules = [COVERS]) =>
    joinOutputs(texts.map((text, n) => ({ input: inputs[n], output: file(name, text) })), rules)
      .text;
  assert.equal(
    join("o.csv", [
      'id,label\nz,9\na,"x\ny"\nb,-2\n',
      'Label;note;ID\r\n1,5;"say ""hi""";c\r\n4;;d',
    ]),
    'id,label,note\nb,-2,\na,"x\ny",\nz,9,\nd,4,\nc,"1,5","say ""hi"""\n',
  );
  assert.equal(
    join("o.jsonl", ['{"id":"a"}\n{"id":"b"}', '[{\n"id":"c","n":1.0},{"id":"d"}]']),
    '{"id":"b"}\n{"id":"a"}\n{"id":"d"}\n{ "id":"c","n":1.0}\n',
  );
  assert.equal(join("o.csv", ["id\na\nb\n", "id\nc\n"], []), "id\na\nb\nc\n");
});
