import assert from "node:assert/strict";
import { checkDraft } from "../../client/browser/mission_draft.ts";
import { attach, detach } from "../../components/post/attach.ts";
import { draftOf, missionIn } from "../../components/post/draft.ts";
import { messagesOf, reworded } from "../../components/post/messages.ts";
import { MissionEditor } from "../../components/post/mission_editor.ts";
import { notHtml } from "../../components/post/not_html.ts";
import { proposeTable } from "../../components/post/propose.ts";
import { KINDS } from "../../components/post/rule_kinds.ts";
import { waive } from "../../components/post/waive.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { exampleOf, EXAMPLES } from "../../routes/(_shared)/examples.ts";
import { MEMBER_COLUMNS, SAVED_MEMBERS } from "../support/spreadsheets.ts";
import { REVIEWED } from "../support/webmcp.ts";

const example = (name = "clean-table") => draftOf(exampleOf(name));
const rulesIn = ({ yaml }) => Object.values(Object.values(missionIn(yaml).roles)[0].outputs)[0];
const saidOf = async (draft) => messagesOf(draft, await checkDraft(draft));

function attached(draft, content, name = "members.csv", replacing = undefined) {
  const bytes = typeof content === "string" ? utf8(content) : content;
  return { ...draft, ...attach(draft, [{ name, content: bytes }], replacing) };
}

function edited(draft, how) {
  const editor = new MissionEditor(draft.yaml);
  how(editor);
  return { ...draft, yaml: editor.yaml };
}

Deno.test("every example is offered, and is valid as the form holds it", async () => {
  const folders = [...Deno.readDirSync(new URL("../../fixtures/missions/", import.meta.url))];
  // Hidden tests stay with a runner, which a browser cannot be.
  assert.deepEqual(
    [...Object.keys(EXAMPLES), "hidden-tests"].sort(),
    folders.map(({ name }) => name).sort(),
  );
  for (const name of Object.keys(EXAMPLES)) {
    const checked = await checkDraft(example(name));
    assert.deepEqual(messagesOf(example(name), checked), [], name);
    // The release waits for the person to have its sites' declarations read.
    assert.deepEqual(
      [Boolean(checked.prepared), checked.sites.length],
      name === "release" ? [false, 3] : [true, 0],
    );
  }
});

Deno.test("the form keeps a hidden sample out of the inputs", async () => {
  const draft = example("label-data");
  for (const yaml of [draft.yaml, draft.yaml.replace("sealed: sample", "sealed: ./sample")]) {
    const { inputs, sealed } = (await checkDraft({ ...draft, yaml })).prepared.posting;
    assert.deepEqual([inputs, sealed].map((files) => files.map(({ name }) => name)), [
      ["tickets.csv"],
      ["sample.csv"],
    ]);
  }
});

Deno.test("a fault in the form has its place and its line", async () => {
  const sound = `${REVIEWED}title: A note\ngoal: A kind one.\n`;
  for (
    const [yaml, where, line] of [
      [sound.replace("A note", '" "'), "title", 7],
      [sound.replace("review", "reveiw"), 'roles.writer.outputs["note.md"][0]', 6],
      [sound.replace("    skills: [writing]\n", ""), "roles.writer.skills", 2],
      [`${sound}inputs: [absent.csv]`, "inputs[0]", 9],
      [`${sound}roles: again`, "line 9", 9],
    ]
  ) {
    const [fault] = await saidOf({ ...example(), yaml, files: [] });
    assert.ok(fault.where.startsWith(where), fault.where);
    assert.equal(fault.line, line, where);
  }
});

Deno.test("a spreadsheet gives the same mission however it was saved", async () => {
  for (const [how, bytes] of Object.entries(SAVED_MEMBERS)) {
    const draft = attached(example(), bytes);
    assert.deepEqual(draft.outcomes.map(({ tone }) => tone), ["good"], how);
    assert.deepEqual(draft.files.map(({ path }) => path), ["members.csv"], how);
    assert.deepEqual(rulesIn(draft), [
      { rule: "table", key: "member_no", columns: MEMBER_COLUMNS },
      { rule: "covers", source: "members.csv", key: "member_no", exact: true },
    ], how);
    assert.deepEqual(await saidOf(draft), [], how);
  }
});

Deno.test("a file that is no table is refused with its cause, and the example is not posted", async () => {
  for (
    const [content, cause, name] of [
      ["PK\x03\x04\0\0", /workbook.*Save As/, "members.xlsx"],
      ["", /the file is empty/],
      ["a,b\n", /no rows below its header/],
      ["a,a\n1,2\n", /line 1.*have the same name/],
      ["a,b\n1,2\n1,2,3\n", /line 3.*has 3 cells/],
      ['a,b\n"1,2\n', /line 2.*never closed/],
      [undefined, /It is over/],
    ]
  ) {
    const draft = attached(example(), content, name);
    assert.equal(draft.outcomes[0].tone, "bad");
    assert.match(draft.outcomes[0].text, cause);
    assert.match((await saidOf(draft))[0].message, /still the example's data/);
  }
});

Deno.test("a doubtful reading of a table is told", async () => {
  for (
    const [content, doubt] of [
      ["1,Ann,2020-01-01\n2,Bob,2020-02-01\n3,Cy,2020-03-01\n", /looks like data/],
      [",id,name\n0,7,Ann\n", /no name \(number 1\)/],
      ["id,<<,__proto__\n1,a,b\n", /No rule checks "<<"/],
      ["id,fee\n1,2\n2,3\nTotal,5\n", /Line 4 looks like a row of totals/],
      ["id,mass,fee\n,kg,EUR\n1,2,3\n2,3,4\n3,4,5\n", /Line 2 looks like a row of totals or units/],
      ["id,joined,pay\n1,45352,45000\n2,44971,52000\n", /numbers in "joined" may be/],
      ["region,2023,2024\nNorth,10,12\n", /^$/],
    ]
  ) {
    const draft = attached(example(), content);
    assert.match(draft.outcomes.slice(1).map(({ text }) => text).join(), doubt);
    assert.deepEqual(await saidOf(draft), []);
  }
});

Deno.test("a column's type is what a clean copy would have", () => {
  for (
    const [name, values, type] of [
      ["count", "1|-2|30", "integer"],
      ["count", "1|2|3|four", "integer"],
      ["total", "1.249,00|€5|7", "number"],
      ["code", "007|12|13", "string"],
      ["zip", "90210|10001", "string"],
      ["card", "12345678901234567|12345678901234568", "string"],
      ["when", "11 Feb 2025|3/2/25|2025-02-04 10:00|n/a", "date"],
      ["paid", "TRUE|no", "boolean"],
      ["note", "1|two|three", "string"],
    ]
  ) {
    const text = `${name};x\n${values.split("|").map((value) => `${value};x\n`).join("")}`;
    assert.equal(proposeTable({ name: "a.csv", bytes: utf8(text) }).columns[0].type, type, values);
  }
});

Deno.test("a table with no key is reviewed, since nothing else could show a lost row", async () => {
  const draft = attached(example(), "a,b\n,x\ny,\n");
  assert.deepEqual(rulesIn(draft).map(({ rule, key }) => [rule, key]), [
    ["table", undefined],
    ["review", undefined],
  ]);
  assert.deepEqual(await saidOf(draft), []);
});

Deno.test("a newer copy of my file keeps the types that I chose", () => {
  const path = ["roles", "cleaner", "outputs", "clean.csv", 0, "columns", "fee"];
  const first = edited(attached(example(), "id,fee,old\n1,2,x\n"), (e) => e.set(path, "number"));
  const second = attached(first, "id,fee,town\n1,2,Leeds\n", "newer.csv", "members.csv");
  assert.deepEqual(rulesIn(second)[0].columns, { id: "integer", fee: "number", town: "string" });
  assert.equal(missionIn(second.yaml).title, "Clean newer.csv");
});

Deno.test("my file takes the place of one that I removed, and of an output's name", async () => {
  const emptied = { ...example(), ...detach(example(), "orders.csv") };
  assert.match((await saidOf(emptied))[0].message, /attach it under Files/);
  const draft = attached(emptied, SAVED_MEMBERS.plain, "clean.csv");
  assert.deepEqual(Object.keys(missionIn(draft.yaml).roles.cleaner.outputs), ["clean-2.csv"]);
  assert.deepEqual(rulesIn(draft)[0].columns, MEMBER_COLUMNS);
  assert.deepEqual(await saidOf(draft), []);
});

Deno.test("labelling my file keeps the label's column, and asks for my own sample", async () => {
  const draft = attached(example("label-data"), "ref,text\n1,Hello\n2,Bye\n");
  assert.deepEqual(Object.keys(rulesIn(draft)[0].columns), ["ref", "text", "label"]);
  assert.ok((await saidOf(draft)).some(({ cure }) => cure?.keep === "sample.csv"));
  const whole = attached(draft, "ref,label\n1,bug\n", "mine.csv", "sample.csv");
  assert.deepEqual((await saidOf(whole)).filter(({ isRemark }) => !isRemark), []);
});

Deno.test("a hit of the scan offers its waiver, and is not repeated", async () => {
  const draft = attached(example(), "id,contact\n1,quill.writer@gmail.com\n");
  const [hit] = await saidOf(draft);
  assert.doesNotMatch(hit.message, /quill/);
  assert.deepEqual(await saidOf(edited(draft, (editor) => waive(editor, hit.cure.waive))), []);
});

Deno.test("no message of the form speaks of flags, commands or YAML's syntax", async () => {
  const output = ["roles", "cleaner", "outputs", "clean.csv"];
  const changes = [
    ...[["title"], ["goal"], ["roles", "cleaner"], ["roles", "cleaner", "skills"], ["inputs"]]
      .map((path) => [path, undefined]),
    [output, undefined],
    [output, []],
    [[...output, 1, "key"], undefined],
    [[...output, 1], undefined],
    [[...output, 0, "columns", "total", "min"], "some"],
    [["goal"], "Write to quill.writer@gmail.com"],
    [["time", "work"], "soon"],
    [["attempts"], "many"],
    [["party", "min"], 5],
    [["roles", "cleaner", "points"], 100000],
    [["roles", "cleaner", "skills"], ["Data Cleaning"]],
    ...Object.keys(KINDS).map((rule) => [output, [{ rule }]]),
  ];
  for (const [path, value] of changes) {
    const draft = edited(example(), (editor) => editor.set(path, value));
    const checked = await checkDraft(draft);
    const said = messagesOf(draft, checked).map(({ message }) => message)
      .concat(checked.prepared?.warnings.map(reworded) ?? []);
    if (value?.[0]?.rule !== "review") assert.notDeepEqual(said, [], path.join());
    assert.doesNotMatch(said.join(), /guildhall |--[a-z]|[`{]|(?:in|without) quotes|Invalid/);
  }
});

Deno.test("an edit keeps comments and unknown fields, and changes an alias in one place", () => {
  const editor = new MissionEditor("# Mine\na: &both { n: 1 } # first\nb: *both\nodd: kept\n");
  editor.set(["b", "n"], 2);
  editor.rename(["a"], "c");
  assert.deepEqual(editor.mission, { c: { n: 1 }, b: { n: 2 }, odd: "kept" });
  assert.match(editor.yaml, /^# Mine\nc: .*# first\n/);
});

Deno.test("what is plainly not HTML is named", () => {
  for (
    const text of ["https://example.com/a?b=<c", " www.example.com\n", "<https://example.com>"]
  ) {
    assert.match(notHtml(text), /a page's address/, text);
  }
  assert.match(notHtml('{"html": "<p>"}'), /JSON/);
  assert.match(notHtml("Welcome, 1 < 2"), /no HTML tags/);
  for (const html of ["<!DOCTYPE html>", "example.com <img src=a>", "<p>https://example.com"]) {
    assert.equal(notHtml(html), undefined, html);
  }
});
