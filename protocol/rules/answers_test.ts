import assert from "node:assert/strict";
import { fileOf, RuleTrial, sealedOf } from "../../tests/support/rule_trial.ts";
import { answers, type AnswersRule } from "./answers.ts";
import type { Material } from "./rule.ts";

function trial(gold: Material, rule: Partial<AnswersRule> = {}): RuleTrial<AnswersRule> {
  const whole: AnswersRule = {
    rule: "answers",
    sealed: "gold",
    key: "id",
    field: "label",
    ...rule,
  };
  return new RuleTrial(answers, whole, "out", { gold });
}

function labels(count: number, right: number): string {
  const rows = Array.from({ length: count }, (_, id) => `${id},${id < right ? "cat" : "dog"}`);
  return ["id,label", ...rows].join("\n");
}

Deno.test("the share is compared exactly, though 0.07 * 100 is over 7", async () => {
  const sample = trial(sealedOf(labels(100, 100)), { min: 0.07 });
  await sample.passes(labels(200, 7));
  await sample.fails(labels(200, 6), "answers_differ");
});

Deno.test("answers match across formats, and by default all must", async () => {
  const sample = trial(sealedOf("ID;Label\n1;TRUE\n2;a  b\n"));
  await sample.passes('[{"id":1,"label":true},{"id":2,"label":" a b"}]');
  await sample.fails('[{"id":1,"label":true},{"id":2,"label":"A b"}]', "answers_differ");
});

Deno.test("a failure is the same whatever the sample holds", async () => {
  const samples = [labels(3, 3), labels(50, 0), "id,label\nother,bird"];
  for (const output of [labels(2, 1), labels(0, 0), "id\n1", "id,label\n1,cat\n1,dog", '"']) {
    const results = await Promise.all(
      samples.map((sample) => trial(sealedOf(sample)).check(output)),
    );
    for (const result of results) assert.deepEqual(result, results[0]);
    assert.deepEqual([results[0]!.status, results[0]!.code], ["fail", "answers_differ"]);
  }
});

Deno.test("an output cannot hedge with two answers for a key", async () => {
  await trial(sealedOf(labels(1, 1))).fails("id,label\n0,cat\n0,dog", "answers_differ", /same key/);
});

Deno.test("without the sample the result is pending, with any fault of form", async () => {
  const hidden = trial(sealedOf());
  const [sound, faulty] = [await hidden.check(labels(1, 1)), await hidden.check("id\n1")];
  for (const { status, code } of [sound, faulty]) {
    assert.deepEqual([status, code], ["pending", "sample_hidden"]);
  }
  assert.match(faulty.reasons[1]!.message, /no column is named "label"/);
});

Deno.test("a sample that cannot serve is refused at posting", async () => {
  assert.match(await trial(sealedOf("id,label\n1,a\n1,b")).faults(), /^sealed: .*line 3.*same key/);
  assert.match(await trial(sealedOf("id,label\n")).faults(), /no records/);
  assert.match(await trial(sealedOf("id,label\n1,")).faults(), /answer is empty/);
  assert.match(await trial(sealedOf("id\n1")).faults(), /no column is named "label"/);
  assert.match(await trial(fileOf(labels(1, 1))).faults(), /helpers can read/);
  assert.match(await trial(sealedOf(), { sealed: "gld" }).faults(), /did you mean "gold"/);
  assert.match(await trial(sealedOf(), { field: "ID" }).faults(), /^field: /);
});
