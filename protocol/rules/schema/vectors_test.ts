import assert from "node:assert/strict";
import { vectorTest } from "../../../tests/support/vectors.ts";
import { utf8 } from "../../text/decode.ts";
import { schema, schemaRuleSchema } from "./rule.ts";

interface Group {
  description: string;
  schema: unknown;
  tests: { description: string; data: unknown; valid: boolean }[];
}

vectorTest(
  "json-schema-2020-12",
  "every case is judged rightly, or refused by name",
  async (folder) => {
    const refusals: string[] = [];
    let judged = 0;
    for await (const { name } of Deno.readDir(folder)) {
      if (!name.endsWith(".json")) continue;
      const groups: Group[] = JSON.parse(await Deno.readTextFile(new URL(name, folder)));
      for (const group of groups) {
        const rule = schemaRuleSchema.parse({ rule: "schema", schema: group.schema });
        const [fault] = await schema.vet(rule, "out.json", new Map());
        if (fault) {
          refusals.push(
            /\\p\{…\}|nothing is ever fetched/.exec(fault.message)?.[0] ?? fault.message,
          );
          continue;
        }
        for (const test of group.tests) {
          const output = { name: "out.json", bytes: utf8(JSON.stringify(test.data)) };
          const { code } = await schema.check(rule, output, new Map());
          const label = `${name}: ${group.description}: ${test.description}`;
          assert.equal(code, test.valid ? "ok" : "schema_violation", label);
          judged++;
        }
      }
    }
    assert.deepEqual(refusals.sort(), ["\\p{…}", "\\p{…}", "nothing is ever fetched"]);
    assert.ok(judged > 800, `only ${judged} cases ran`);
  },
);
