import assert from "node:assert/strict";
import * as fc from "fast-check";
import { bytesOf, utf16 } from "../../../tests/support/rule_trial.ts";
import { vectorTest } from "../../../tests/support/vectors.ts";
import { RULE_LIMITS } from "../limits.ts";
import { readRecords } from "./read.ts";
import { textOf } from "./records.ts";

type Content = string | Uint8Array;

function rowsOf(name: string, content: Content, required = ["id", "name"]): string[][] {
  const reading = readRecords({ name, bytes: bytesOf(content) }, { required });
  assert(reading.ok, reading.ok ? "" : `${JSON.stringify(content)}: ${reading.reason.message}`);
  const { records } = reading;
  return records.lines.map((_, row) => required.map((name) => textOf(records.column(name)[row])));
}

function refuses(name: string, content: Content, code: string, message: RegExp): void {
  const reading = readRecords({ name, bytes: bytesOf(content) }, { required: ["id", "name"] });
  assert(!reading.ok, `${code}: the file was read`);
  assert.equal(reading.code, code, reading.reason.message);
  assert.match(reading.reason.message, message);
}

vectorTest("csv-spectrum", "each file gives its records", (folder) => {
  const names = [...Deno.readDirSync(new URL("csvs/", folder))].map(({ name }) => name);
  assert(names.length >= 11);
  for (const name of names) {
    const expected: Record<string, string>[] = JSON.parse(
      Deno.readTextFileSync(new URL(`json/${name.replace(".csv", ".json")}`, folder)),
    );
    const required = Object.keys(expected[0]!);
    const bytes = Deno.readFileSync(new URL(`csvs/${name}`, folder));
    const reading = readRecords({ name, bytes }, { required });
    assert(reading.ok, name);
    for (const column of required) {
      assert.deepEqual(reading.records.column(column), expected.map((row) => row[column]), name);
    }
  }
});

Deno.test("a table reads the same however it was saved", () => {
  const plain = "id,name\n007,Zürich\n2,Bern\n";
  const saved: Content[] = [
    plain,
    `\ufeff${plain}`,
    `\ufeff\ufeff${plain}`,
    utf16(plain, "le", true),
    Uint8Array.from(plain, (char) => char.charCodeAt(0)),
    "id,name\r\n007,Zürich\r2,Bern",
    "id;name\n007;Zürich\n2;Bern\n",
    "id\tname\n007\tZürich\n2\tBern\n",
    "sep=^\nid^name\n007^Zürich\n2^Bern\n",
    `Stations\n${plain}`,
    `Stations, as of May\n${plain}`,
    `"Old" stations\n${plain}`,
    `# made by,me\n${plain}`,
    `Stations,\nExported,2024-01-01\n,\n${plain}`,
    "\n\nid,name\n\n007,Zürich\n,\n  \n2,Bern\n\n",
    ' ID , "Name" \n007, Zürich\n "2" ,Bern \n',
    "id,name,\n007,Zürich,\n2,Bern\n",
    "id,name\n007,Zürich,\n2,Bern,\n",
    ",name,more,id\n0,Zürich,,007\n1,Bern,x,2\n",
  ];
  for (const content of saved) {
    assert.deepEqual(rowsOf("a.csv", content), [["007", "Zürich"], ["2", "Bern"]]);
  }
});

Deno.test("headers match across case and separators, beyond ASCII", () => {
  const wanted = ["station_id", "größe", "имя"];
  assert.deepEqual(rowsOf("a.csv", "Station ID,GRÖSSE,ИМЯ\n1,2,3", wanted), [["1", "2", "3"]]);
});

Deno.test("the wanted columns choose the delimiter", () => {
  assert.deepEqual(rowsOf("a.csv", "id;name;a,b,c,d\n1,5;x;,,\n"), [["1,5", "x"]]);
  assert.deepEqual(rowsOf("a.csv", "id;a\n1,5;x\n", ["id"]), [["1,5"]]);
  assert.deepEqual(rowsOf("a.csv", "id\na;b\nc\n", ["id"]), [["a;b"], ["c"]]);
});

Deno.test("with no wanted column, the header is found by shape", () => {
  for (const title of ["", "Stations\n", "Stations;;\n\n", "# a;b;c\n"]) {
    assert.equal(rowsOf("a.csv", `${title}a;b;c\n1;2,5;3\n4;5;6\n`, []).length, 2, title);
  }
});

Deno.test("a quote in plain TSV is a character", () => {
  assert.deepEqual(rowsOf("a.tsv", 'id\tname\n1\t"Hi," she said\n'), [["1", '"Hi," she said']]);
});

Deno.test("a malformed table is refused with the line and the cause", () => {
  refuses("a.csv", "", "empty_file", /needs a header/);
  refuses("a.csv", "id,nmae\n1,a\n", "missing_column", /line 1: .*"nmae" meant to be "name"/);
  refuses("a.csv", "id,name,Name\n1,a,b\n", "duplicate_column", /columns 2 .* and 3/);
  refuses("a.csv", 'id,name\n1,"a\nb"\n2\n', "ragged_row", /line 4, row 2: .* has 1 cell/);
  refuses("a.csv", "id,name\n1,5,a\n", "ragged_row", /decimal comma/);
  refuses("a.csv", "id,name,note\n1,a,\n2,b,c,\n", "ragged_row", /line 3/);
  refuses("a.csv", "id,name,note\n2,b,c,\n1,a,\n", "ragged_row", /line 2/);
  refuses("a.csv", "id,name,\n1,Smith, John\n", "ragged_row", /put quotes/);
  refuses("a.csv", 'id,name\n1,a\n2,"b\n3,c\n', "bad_quoting", /line 3: .*never closed/);
  refuses("a.csv", 'id,name\n1,"a\n2,"b"\n', "bad_quoting", /line 2: .*on line 3/);
  refuses("a.csv", '"id,name\n1,a\n', "bad_quoting", /line 1/);
  refuses("a.csv", "1,a\nid,name\n2,b\n", "ambiguous_header", /line 1: .*title or a record/);
  refuses("a.csv", '1,"Smith, John"\nid,name\n', "ambiguous_header", /line 1/);
  refuses("a.csv", "id,name\n1,a\nid,name\n2,b\n", "repeated_header", /line 3/);
  refuses("a.csv", '[{"id":1,"name":"a"}]', "wrong_format", /holds JSON/);
  refuses("a.csv", "PK\x03\x04\0\0\0", "not_text", /xlsx/);
  refuses("a.csv", `id,name\n${",".repeat(RULE_LIMITS.rowCells)}`, "too_large", /cells/);
});

Deno.test("JSON keeps long numbers as written, and gives each record's line", () => {
  const text =
    '[\r\n{"id": 12345678901234567890, "name": "a"},\r\n{"ID": 1.0, "name": [{"id": 3}]}]';
  assert.deepEqual(rowsOf("a.json", text), [["12345678901234567890", "a"], ["1.0", '[{"id": 3}]']]);
  const reading = readRecords({ name: "a.txt", bytes: bytesOf(text) }, { required: [] });
  assert.deepEqual(reading.ok && reading.records.lines, [2, 3]);
});

Deno.test("an empty array and an empty JSON Lines file have no records", () => {
  assert.deepEqual(rowsOf("a.json", " [ ] "), []);
  assert.deepEqual(rowsOf("a.jsonl", "\n"), []);
});

Deno.test("names that objects inherit are names like any other", () => {
  const wanted = ["__proto__", "constructor"];
  assert.deepEqual(rowsOf("a.csv", "__proto__,constructor\n1,2", wanted), [["1", "2"]]);
  assert.deepEqual(rowsOf("a.json", '[{"__proto__":1},{"constructor":2}]', wanted), [["1", ""], [
    "",
    "2",
  ]]);
  refuses("a.json", '[{"__proto__":{"id":1,"name":"a"}}]', "missing_column", /"id", "name"/);
});

Deno.test("malformed JSON is refused with the line and the cause", () => {
  refuses("a.json", "", "empty_file", /write \[\]/);
  refuses("a.json", "```json\n[]\n```", "wrong_format", /code fence/);
  refuses("a.json", "Here it is: []", "wrong_format", /array of objects/);
  refuses("a.json", '{"rows": []}', "not_records", /one object/);
  refuses("a.json", "[1]", "not_records", /found "1"/);
  refuses("a.json", "[[]]", "not_records", /found an array/);
  refuses("a.json", '[\n{"id":1,}]', "bad_json", /line 2: .*column 9/);
  refuses("a.json", '[{"id":01}]', "bad_json", /line 1/);
  refuses("a.json", '[{"id":1}', "bad_json", /the end/);
  refuses("a.json", "[] // none", "bad_json", /comment/);
  refuses("a.jsonl", '{"id":1}\r\n\r\n{"id":2} {"id":3}', "bad_json", /line 3/);
  refuses("a.json", '[{"id":1,"Id":2}]', "duplicate_column", /"id" and "Id"/);
  refuses("a.json", '[{"x":{"a":1,"\\u0061":2}}]', "duplicate_column", /"a" and "a"/);
  refuses("a.json", `[{"x":${"[".repeat(100_000)}`, "too_deep", /64/);
});

const COLUMNS = ["id", "full name", "note"];
const values = fc.string({ unit: fc.constantFrom(...'ab7 ,;\t|"\n\r#[{é€'), maxLength: 8 });
const tables = fc.array(fc.tuple(fc.nat().map(String), values, values), { maxLength: 40 });
const lineEnds = fc.constantFrom("\n", "\r\n", "\r");
const encoders = fc.constantFrom<(text: string) => Content>(
  (text) => text,
  (text) => `\ufeff${text}`,
  (text) => utf16(text, "le", true),
  (text) => utf16(text, "be", true),
  (text) => Uint8Array.from(text, (char) => char === "€" ? 0x80 : char.charCodeAt(0)),
);

Deno.test("any table survives any delimiter, line end, title and encoding", () => {
  const style = fc.record({
    delimiter: fc.constantFrom(..."\t,;|"),
    end: lineEnds,
    gaps: fc.integer({ min: 1, max: 2 }),
    title: fc.constantFrom([], ["Stations"], ["Stations, by name", ""]),
    header: fc.constantFrom(COLUMNS, ["ID", "Full_Name", "NOTE "]),
    quoteAll: fc.boolean(),
    encode: encoders,
  });
  fc.assert(
    fc.property(
      tables,
      style,
      (rows, { delimiter, end, gaps, title, header, quoteAll, encode }) => {
        const cell = (value: string): string =>
          quoteAll || value.includes(delimiter) || /["\r\n]|^\s|\s$/.test(value)
            ? `"${value.replaceAll('"', '""')}"`
            : value;
        const lines = [header, ...rows].map((row) => row.map(cell).join(delimiter));
        const content = encode([...title, ...lines].join(end.repeat(gaps)));
        assert.deepEqual(rowsOf("a.csv", content, COLUMNS), rows.map((row) => row.map(textOf)));
      },
    ),
    { seed: 2, numRuns: 500 },
  );
});

Deno.test("any table survives JSON and JSON Lines", () => {
  fc.assert(
    fc.property(tables, lineEnds, encoders, (rows, end, encode) => {
      const objects = rows.map(([id, name, note]) => ({ note, "Full Name": name, id: Number(id) }));
      const expected = rows.map((row) => row.map(textOf));
      const array = JSON.stringify(objects, null, 1).replaceAll("\n", end);
      const lines = objects.map((object) => JSON.stringify(object)).join(end);
      assert.deepEqual(rowsOf("a.json", encode(array), COLUMNS), expected);
      assert.deepEqual(rowsOf("a.jsonl", encode(lines), COLUMNS), expected);
    }),
    { seed: 3, numRuns: 200 },
  );
});

Deno.test("a JSON value is accepted exactly when JSON.parse accepts it", () => {
  const unit = fc.constantFrom(
    ...'[]{},:"\\-+.e01 \t\n\f\u00a0/',
    "true",
    "null",
    '"a"',
    "\\u00",
    "/**/",
  );
  fc.assert(
    fc.property(fc.string({ unit, maxLength: 5 }), (value) => {
      const text = `[{"x":${value}}]`;
      const { ok } = readRecords({ name: "a.json", bytes: bytesOf(text) }, { required: [] });
      if (ok) JSON.parse(text);
      else assert.throws(() => JSON.parse(text));
    }),
    { seed: 4, numRuns: 5000 },
  );
});

Deno.test("no file makes the reader throw, or give an unbounded reason", () => {
  const unit = fc.constantFrom(...'[]{},;:"\t\r\n 1', "id", '"id"', "sep=", "x".repeat(700));
  const contents = fc.oneof(fc.string({ unit, maxLength: 30 }), fc.uint8Array());
  const names = fc.constantFrom("a.csv", "a.tsv", "a.json", "a.jsonl", "a");
  fc.assert(
    fc.property(names, contents, (name, content) => {
      const reading = readRecords({ name, bytes: bytesOf(content) }, { required: ["id"] });
      if (reading.ok) {
        assert.equal(reading.records.column("id").length, reading.records.lines.length);
      } else assert(reading.reason.message.length <= RULE_LIMITS.reasonChars);
    }),
    { seed: 5, numRuns: 2000 },
  );
});
