import assert from "node:assert/strict";
import * as z from "zod";
import { utf8 } from "../../text/decode.ts";
import { RULE_LIMITS } from "../limits.ts";
import type { Material, Materials, RuleResult } from "../rule.ts";
import { schema, schemaRuleSchema } from "./rule.ts";

function input(text: string): Materials {
  const file: Material = { kind: "file", read: () => Promise.resolve(utf8(text)) };
  return new Map([["schema.json", file]]);
}

async function faults(
  source: unknown,
  materials: Materials = new Map(),
  name = "out.json",
): Promise<string> {
  const found = await schema.vet(
    schemaRuleSchema.parse({ rule: "schema", schema: source }),
    name,
    materials,
  );
  return found.map(({ path, message }) => `${path.join(".")}: ${message}`).join("\n");
}

/** A `source` that is a string is the text of a schema file. */
async function check(
  source: unknown,
  text: string | Uint8Array,
  name = "out.json",
): Promise<RuleResult> {
  const materials = typeof source === "string" ? input(source) : new Map();
  const rule = schemaRuleSchema.parse({
    rule: "schema",
    schema: materials.size ? "schema.json" : source,
  });
  assert.deepEqual(await schema.vet(rule, name, materials), []);
  return schema.check(
    rule,
    { name, bytes: typeof text === "string" ? utf8(text) : text },
    materials,
  );
}

async function assertSorts(source: unknown, valid: string[], invalid: string[]): Promise<void> {
  for (const text of valid) assert.equal((await check(source, text)).code, "ok", text);
  for (const text of invalid) {
    assert.equal((await check(source, text)).code, "schema_violation", text);
  }
}

const ROWS = {
  type: "array",
  items: {
    required: ["id"],
    properties: { id: { type: "integer" }, name: true },
    additionalProperties: false,
  },
};

Deno.test("reasons name the place, what was expected and what was found", async () => {
  const { code, reasons } = await check(ROWS, '[\n{"id": "7"},\n{"nmae": "x"}\n]');
  assert.equal(code, "schema_violation");
  assert.deepEqual(reasons[0], {
    message: 'out.json, line 2, row 1, field "/0/id": expected type integer, found "7"',
    file: "out.json",
    line: 2,
    row: 1,
    field: "/0/id",
    expected: "type integer",
    found: '"7"',
  });
  assert.match(reasons[1]!.message, /"\/1\/id": expected this required member, found nothing/);
  assert.match(reasons[2]!.message, /"\/1\/nmae": .*did you mean "name"/);
  const flood = await check(ROWS, JSON.stringify(Array(500).fill({})));
  assert.equal(flood.reasons.length, RULE_LIMITS.reasons + 1);
});

Deno.test("a value that fits no choice is told of the nearest one first", async () => {
  const { reasons } = await check({ anyOf: [{ type: "null" }, ROWS] }, '[{"id": 1.5}]');
  assert.match(reasons[0]!.message, /expected type integer at \/0\/id \(not 1.5\), or type null/);
});

Deno.test("JSON reads alike with a byte order mark, as UTF-16, and as JSON Lines", async () => {
  const wide = new Uint8Array(
    Uint16Array.from('\ufeff[{"id":1}]', (unit) => unit.charCodeAt(0)).buffer,
  );
  assert.equal((await check(ROWS, wide)).code, "ok");
  await assertSorts(ROWS, ['\ufeff[{"id":1}]', '{"id":1}\r\n\r\n{"id":2}'], ['{"id":1}\n']);
  assert.equal((await check(ROWS, '{"id":1}\n', "out.jsonl")).code, "ok");
  const { line, row } = (await check(ROWS, '{"id":1}\n\n{"id":null}\n', "out.jsonl")).reasons[0]!;
  assert.deepEqual([line, row], [3, 2]);
});

Deno.test("what is not plainly JSON fails under any schema", async () => {
  const cases = {
    bad_json: [
      "{a: 1}",
      "[1,]",
      "[1] // note",
      "1 2",
      "[\n1]\n[2]",
      "NaN",
      "01",
      "1.",
      '"\t"',
      "[",
      "1\nx",
      "-",
    ],
    duplicate_key: ['{"a": 1, "\\u0061": 2}'],
    too_deep: ["[".repeat(100_000)],
    too_large: ["1".repeat(401), "1e9999999999"],
    empty_file: ["", " \n"],
    not_text: ["PK\x03\x04\0"],
  };
  for (const [code, texts] of Object.entries(cases)) {
    for (const text of texts) assert.equal((await check(true, text)).code, code, text.slice(0, 20));
  }
});

Deno.test("numbers are compared as written, never rounded", async () => {
  await assertSorts('{"const": 9007199254740993}', ["9007199254740993.0"], ["9007199254740992"]);
  await assertSorts({ uniqueItems: true }, ["[9007199254740992, 9007199254740993]"], [
    "[1e400, 10e399]",
    "[0, -0]",
  ]);
  await assertSorts({ type: "integer" }, ["1e400", "1.0"], ["1.0000000000000000001", "1e-400"]);
  await assertSorts({ maximum: 0.1 }, ["0.10", "-1e400"], ["0.10000000000000000001"]);
  await assertSorts({ multipleOf: 0.01 }, ["19.99", "1e999999999"], ["0.075"]);
  await assertSorts({ multipleOf: 3 }, ["9007199254740993"], ["1e999999999"]);
  assert.match(await faults({ maximum: 2 ** 63 }), /^schema.maximum: .*cannot carry/);
});

Deno.test("unevaluated keywords see what valid subschemas looked at, and nothing else", async () => {
  const members = {
    allOf: [{ properties: { a: true } }],
    anyOf: [{ properties: { b: { const: 1 } } }, { properties: { c: true } }],
    not: { properties: { d: true }, required: ["e"] },
    unevaluatedProperties: false,
  };
  await assertSorts(members, ['{"a":0,"b":1,"c":0}'], ['{"b":2}', '{"d":0}']);
  await assertSorts(
    { properties: { a: true }, allOf: [{ unevaluatedProperties: false }] },
    ["{}"],
    ['{"a":0}'],
  );
  const items = {
    prefixItems: [true],
    contains: { type: "string" },
    unevaluatedItems: { const: 0 },
  };
  await assertSorts(items, ['[9, "a", 0]'], ['[9, "a", 1]']);
});

Deno.test("formats are asserted", async () => {
  const cases: Record<string, [valid: string[], invalid: string[]]> = {
    date: [["2024-02-29"], ["2023-02-29", "2024-02-29T00:00", "29/02/2024"]],
    time: [["15:59:60-08:00"], ["12:00:00", "12:00:60Z"]],
    "date-time": [["2024-02-29t10:00:00.5+01:00"], ["2024-02-29 10:00:00Z"]],
    duration: [["P1W", "PT1M"], ["P", "P1DT", "P1H"]],
    email: [['"a b"@example.com', "a@[192.0.2.1]"], ["a..b@example.com", "a@", "a"]],
    hostname: [["a-b.example"], ["-a.example", ""]],
    ipv4: [["0.0.0.0"], ["1.2.3", "1.2.3.04", "1.2.3.4.", "256.1.1.1"]],
    ipv6: [["::", "::ffff:192.0.2.1"], ["1::2::3", ":1", "1:2:3:4:5:6:7", "192.0.2.1"]],
    uri: [["urn:a:b", "http://u@[::1]:80/%20?a#b"], ["/a", "http://a b", "http://a:b/", "a:%zz"]],
    "uri-reference": [["", "../a#b"], ["a#b#c", "\\a"]],
    uuid: [["123E4567-e89b-12d3-a456-426614174000"], ["123e4567"]],
    "json-pointer": [["", "/a~0"], ["a", "/~2"]],
  };
  const json = (texts: string[]): string[] => texts.map((text) => JSON.stringify(text));
  for (const [format, [valid, invalid]] of Object.entries(cases)) {
    await assertSorts({ format }, json(valid), json(invalid));
  }
});

Deno.test("a pattern means what it means in ECMAScript", async () => {
  const texts = [
    "a",
    "é",
    "😀",
    " ",
    "\u00a0",
    "\v",
    "\r",
    "\n",
    "\u2028",
    "\b",
    "\t",
    ".",
    "a\n",
    "/",
  ];
  const patterns = [
    ".",
    "\\s",
    "\\S",
    "[\\s]",
    "[^\\S]",
    "[\\Sa]",
    "[^]",
    "[]",
    "[.]",
    "\\.",
    "[\\b]",
    "\\cI",
  ];
  for (
    const body of [...patterns, "\\u00e9", "[\\u0061-\\u{e9}]", "\\ud83d\\ude00", "(?<n>a)", "\\/"]
  ) {
    for (const text of texts) {
      const { status } = await check({ pattern: `^${body}$` }, JSON.stringify(text));
      assert.equal(
        status === "pass",
        new RegExp(`^${body}$`, "u").test(text),
        JSON.stringify([body, text]),
      );
    }
  }
});

Deno.test("a schema that cannot be honoured is refused with the place and the cure", async () => {
  const cases: [unknown, RegExp][] = [
    [{ items: { requierd: ["a"] } }, /^schema.items.requierd: .*did you mean "required"\?$/],
    [{ type: "strnig" }, /did you mean "string"/],
    [{ properties: { a: "string" } }, /^schema.properties.a: a schema is an object/],
    [{ properties: { a: { required: true } } }, /takes a list of names/],
    [{ title: { type: "string" } }, /title must be a string/],
    [{ minLength: -1 }, /whole number/],
    [{ items: [true] }, /use prefixItems/],
    [{ format: "datetime" }, /did you mean "date-time"/],
    [{ pattern: "(?=a)" }, /^schema.pattern: .*no lookaround/],
    [{ $dynamicRef: "#a" }, /\$dynamicRef is not supported/],
    [{ $schema: "http://json-schema.org/draft-07/schema#" }, /draft-07.* is not supported/],
    [{ $ref: "https://example.com/a.json" }, /nothing is ever fetched/],
    [{ $ref: "#/$defs/rwo", $defs: { row: true } }, /did you mean "row"/],
    [{ $ref: "#/$defs/a", $defs: { a: { allOf: [{ $ref: "#" }] } } }, /would never end/],
    [JSON.parse('{"__proto__": {"type": "string"}}'), /unknown keyword "__proto__"/],
    ["shcema.json", /^schema: .*did you mean "schema.json"/],
  ];
  for (const [source, told] of cases) assert.match(await faults(source, input("{}")), told);
  assert.equal(
    await faults({ "x-note": 1, definitions: { a: true }, $ref: "#/definitions/a" }),
    "",
  );
  assert.match(
    await faults("schema.json", input('{"not": {"tpye": 1}}')),
    /schema.json#\/not\/tpye/,
  );
  assert.match(await faults("schema.json", input("type: object")), /line 1: not JSON/);
  assert.match(
    await faults("schema.json", new Map([["schema.json", { kind: "awaited" }]])),
    /another output/,
  );
  assert.match(await faults({}, new Map(), "out.csv"), /use the table rule/);
});

Deno.test("the rule's own fields are strict and bounded", () => {
  const loop: Record<string, unknown> = {};
  loop.not = loop;
  for (
    const source of [undefined, null, 1, [], "", loop, { const: NaN }, {
      title: "x".repeat(40_000),
    }]
  ) {
    assert.ok(!schemaRuleSchema.safeParse({ rule: "schema", schema: source }).success);
  }
  assert.match(
    JSON.stringify(z.toJSONSchema(schemaRuleSchema)),
    /{"type":"boolean"},{"type":"object"}/,
  );
});

Deno.test("a pathological schema is refused, or ends at a limit", async () => {
  const doubling = Array.from(
    { length: 40 },
    (_, level) => [level, { allOf: Array(2).fill({ $ref: `#/$defs/${level + 1}` }) }],
  );
  assert.match(
    await faults({ $defs: { ...Object.fromEntries(doubling), 40: true } }),
    /flatten them/,
  );
  const twiceEachLevel = { allOf: Array(2).fill({ items: { $ref: "#" } }) };
  assert.equal((await check(twiceEachLevel, "[".repeat(60) + "]".repeat(60))).code, "too_costly");
  assert.match(
    await faults("schema.json", input(`{"pattern": "${"[".repeat(500_000)}"}`)),
    /shorten/,
  );
  await assertSorts({ pattern: "^(a+)+$" }, [], [`"${"a".repeat(50_000)}!"`]);
  const many = Array.from({ length: 50_000 }, (_, id) => ({ id }));
  await assertSorts({ uniqueItems: true }, [JSON.stringify(many)], []);
});
