import assert from "node:assert/strict";
import { DAY, fileOf, HOUR, scout } from "../../tests/support/story.ts";
import { invalid } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import { parse } from "../parse.ts";
import { utf8 } from "../text/decode.ts";
import { MissionFile, postingOf } from "./mission_file.ts";
import { parseMissionYaml } from "./mission_yaml.ts";
import { termsOf } from "./posting.ts";
import { Posting } from "./posting_schema.ts";
import { termsProblems } from "./terms.ts";

const FILE = `title: Café stations
goal: |
  One row a station – with “ISO” dates.
roles:
  cleaner:
    skills: [data.cleaning]
    outputs:
      clean.csv:
        - { rule: table, key: id }
  reporter:
    skills: Writing
    after: cleaner
    outputs:
      report.md:
        - { rule: review }
`;

function read(source) {
  const file = parse(
    MissionFile,
    parseMissionYaml(typeof source === "string" ? utf8(source) : source),
    "It",
  );
  const posting = Posting.parse(postingOf(file, { inputs: [], sealed: [] }));
  const problems = termsProblems(termsOf(posting, fileOf("")));
  if (problems.length > 0) throw invalid("It", problems);
  return posting;
}

function complaints(source) {
  try {
    read(source);
  } catch (error) {
    if (error.code !== "invalid_input") throw error;
    return error.problems.map(({ where, message }) => `${where}: ${message}`).join("\n");
  }
}

const swap = (from, to) => FILE.replace(from, to);
const plus = (line) => `${FILE}${line}\n`;
const lines = (length, make) => Array.from({ length }, (_, n) => make(n)).join("\n");

Deno.test("a short file gets the documented defaults", () => {
  const { title: _title, goal: _goal, roles, ...rest } = read(FILE);
  assert.deepEqual(rest, {
    ...{ difficulty: "adept", select: "first", helpers: "anyone", presign: false, drill: false },
    ...{ attempts: 2, replacements: 2, inputs: [], sealed: [], rulesVersion: 1 },
    party: { min: 1, max: 2 },
    time: { recruitMs: DAY, signMs: HOUR, workMs: DAY, checkMs: 3 * DAY },
  });
  assert.deepEqual([roles[1].skills, roles[1].after], [["writing"], ["cleaner"]]);
});

Deno.test("roles with no points share what the others leave", () => {
  const points = (source) => read(source).roles.map((each) => each.points);
  const third = "  third: { skills: a, outputs: { b: [{ rule: review }] } }";
  assert.deepEqual(points(plus(third)), [34, 33, 33]);
  assert.deepEqual(points(plus("    points: 15\ndifficulty: novice")), [35, 15]);
});

const RULE = 'roles.cleaner.outputs["clean.csv"]';
const TIME = "write a time from 1s to 30d, such as 90s, 30m, 2h or 1d";
const MISTAKES = [
  [swap("title", "titel"), '(top level): unknown field "titel"; did you mean "title"?'],
  [swap("skills", "skils"), 'roles.cleaner: unknown field "skils"; did you mean "skills"?'],
  [plus("time: { wrok: 1h }"), 'time: unknown field "wrok"; did you mean "work"?'],
  [plus("party: { size: 1 }"), 'party: unknown field "size"; use one of: min, max'],
  [plus("inputs: [{ pth: a }]"), 'inputs[0]: unknown field "pth"; did you mean "path"?'],
  [swap("table", "tabel"), `${RULE}[0]: unknown rule "tabel"; did you mean "table"?`],
  [swap("key", "kye"), `${RULE}[0]: unknown field "kye"; did you mean "key"?`],
  [
    swap("- { rule: table, key: id }", "rule: table"),
    `${RULE}: must be a list, not {"rule":"table"}; put it between [ and ]`,
  ],
  [swap("- { rule: table, key: id }", ""), `${RULE}: has no value; fill it in, as a list`],
  [
    swap("    skills: [", "    after: reporter\n    skills: ["),
    'roles.cleaner.after: a cycle, so no role in it could start: cleaner after reporter after cleaner; remove one "after"',
  ],
  [
    swap("after: cleaner", "after: claener"),
    'roles.reporter.after: no role is named "claener"; did you mean "cleaner"?',
  ],
  [
    swap("report.md", "Clean.csv"),
    `roles.reporter.outputs["Clean.csv"]: the name "Clean.csv" is taken by ${RULE}; give each a name of its own`,
  ],
  [plus("time: { work: 31d }"), `time.work: "31d" is an impossible deadline; ${TIME}`],
  [plus("time: { work: 60 }"), `time.work: 60 has no unit; ${TIME}`],
  [
    plus("time: 1d"),
    'time: must be a mapping with the fields recruit, sign, work, check, settle, alive, not "1d"',
  ],
  [plus("attempts: two"), 'attempts: must be a number, not "two"'],
  [plus("select: frist"), 'select: unknown value "frist"; did you mean "first"?'],
  [plus("inputs: [5]"), "inputs[0]: cannot be 5; write it as text or a mapping of fields"],
  [
    plus("helpers: [Sue Lee]"),
    "helpers[0]: an owner's name is up to 48 lower-case letters, digits or . _ -",
  ],
  [
    plus("party: { min: 3 }"),
    "party.min: 3 helpers cannot share 2 role(s); lower it, or add roles",
  ],
  [
    plus(`party: { min: 2 }\nhelpers: ["${scout.agent}"]`),
    "helpers: names 1 agent(s), and party.min is 2; name more, or lower it",
  ],
  [
    plus("    points: 101"),
    "roles: the points add up to 101, and a mission of difficulty adept offers 100 at most; lower them, or raise the difficulty",
  ],
  [plus("goal: again"), 'line 16, column 1: repeats the key "goal"; keep one of them'],
  [
    plus("\tattempts: 1"),
    "line 16, column 1: Tabs are not allowed as indentation; indent with spaces",
  ],
  [
    plus("inputs: *.csv"),
    'line 16, column 9: the alias "*.csv" names no anchor; if it is text, put it in quotes',
  ],
  [
    plus("attempts: 010"),
    "line 16, column 11: 010 would change if read as a number; put it in quotes",
  ],
  [plus("time: { <<: 5 }"), "<<: can merge only mappings; give it one, or write the fields out"],
  ["\n", "(top level): is empty; write a title, a goal and roles"],
];

Deno.test("a file pasted from a chat or a page gets the cure for that", () => {
  for (
    const [source, cure] of [
      ["```yaml\ntitle: A\ngoal: B\n```\n", /remove the ``` lines/],
      ["title:\u00a0A\ngoal: B\n", /no-break spaces/],
      ['{\n  // What to do\n  "title": "A",\n  "goal": "B"\n}', /JSON has no comments/],
    ]
  ) assert.match(complaints(source), cure);
});

for (const [source, expected] of MISTAKES) {
  Deno.test(`a mistake gets its place and cure: ${expected.slice(0, 70)}`, () => {
    assert.equal(complaints(source), expected);
  });
}

Deno.test("every encoding that an editor saves gives the same posting", () => {
  const units = [...`\ufeff${FILE}`].map((letter) => letter.charCodeAt(0));
  const windows = { 0x2013: 0x96, 0x201c: 0x93, 0x201d: 0x94 };
  for (
    const source of [
      `\ufeff${FILE}`,
      FILE.replaceAll("\n", "\r\n"),
      Uint8Array.from(units.flatMap((unit) => [unit & 255, unit >> 8])),
      Uint8Array.from(units.flatMap((unit) => [unit >> 8, unit & 255])),
      Uint8Array.from(units.slice(1).map((unit) => windows[unit] ?? unit)),
      JSON.stringify(parseMissionYaml(utf8(FILE)), null, "\t"),
    ]
  ) assert.deepEqual(read(source), read(FILE));
});

Deno.test("text that looks like a number stays text, except inside a schema", () => {
  assert.equal(read(swap("Café stations", "1.10")).title, "1.10");
  const source = swap("table, key: id", "schema, schema: { properties: { title: true } }");
  assert.deepEqual(read(source).roles[0].outputs[0].rules[0].schema, {
    properties: { title: true },
  });
  assert.equal(read(`${swap("reporter:", "schema:")}    brief: 12\n`).roles[1].brief, "12");
});

Deno.test("brackets, dashes and stars in prose are not structure", () => {
  const prose = `${"[0, 1) {".repeat(600)}\n${"-".repeat(600)}\n${lines(600, () => "* item")}\n`;
  assert.equal(
    read(plus(`    brief: |\n${prose.replace(/^(?=.)/gm, "      ")}`)).roles[1].brief,
    prose,
  );
});

Deno.test("anchors and merges work in moderation", () => {
  const source = `${
    swap("  cleaner:", "  cleaner: &base")
  }  third: { <<: *base, outputs: { b: [{ rule: review }] } }`;
  assert.deepEqual(read(source).roles[2].skills, ["data.cleaning"]);
});

const doubling = (seed, twice) =>
  `a0: &a0 ${seed}\n${lines(40, (n) => `a${n + 1}: &a${n + 1} ${twice(`*a${n}, *a${n}`)}`)}`;
const PATHOLOGIES = {
  "an alias bomb": [doubling("[x]", (both) => `[${both}]`), /repeats too much/],
  "a bomb of empty lists": [doubling("[]", (both) => `[${both}]`), /repeats too much/],
  "a merge bomb": [doubling("{}", (both) => `{ <<: [${both}] }`), /repeats too much/],
  "a long text repeated": [`a: &a ${"x".repeat(900_000)}\nb: [*a, *a]`, /repeats too much/],
  "a cyclic alias": ["a: &a [*a]", /inside its own anchor/],
  "a cyclic merge": ["a: &a { <<: *a }", /inside its own anchor/],
  "deep brackets": ["[".repeat(LIMITS.missionFileBytes), /nested over/],
  "deep brackets behind quotes": ['["]",'.repeat(20_000), /nested over/],
  "deep dashes": ["- ".repeat(100_000), /nested over/],
  "deep indents": [lines(1000, (n) => `${" ".repeat(n)}a:`), /nested over/],
  "a flood of anchors": [lines(20_000, (n) => `- &a${n} 1\n- *a${n}`), /anchors and aliases/],
  "a flood of values": [`[${"1,".repeat(500_000)}]`, /too many values/],
  "a prototype's key": ["__proto__: {}", /cannot have the key/],
};

for (const [name, [source, expected]] of Object.entries(PATHOLOGIES)) {
  Deno.test(`a file with ${name} is refused`, () => assert.match(complaints(source), expected));
}

Deno.test("a file past the size limit is refused unread", () => {
  assert.throws(() => read(" ".repeat(LIMITS.missionFileBytes + 1)), { code: "too_large" });
});
