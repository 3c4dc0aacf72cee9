import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { utf8 } from "../text/decode.ts";
import { checkRule, vetRule } from "./encodings.ts";
import { RULE_LIMITS } from "./limits.ts";

const TOWNS = "town\nZürich\nGenève\n";
const stray = (text) => Uint8Array.of(...utf8(text), 0x92);
const named = (name, kind, bytes) =>
  new Map([[name, { kind, read: () => Promise.resolve(bytes) }]]);
const COVERS = { rule: "covers", source: "in.csv", key: "town" };

async function messagesOf(rule, bytes, materials = new Map()) {
  const { status, reasons } = await checkRule(rule, { name: "out.csv", bytes }, materials, 1);
  assert.equal(status, "fail");
  return reasons.map(({ message }) => message);
}

Deno.test("each reason says which of the output and its source was not read as UTF-8", async () => {
  for (
    const [output, source, misread] of [
      [stray(TOWNS), utf8(TOWNS), ["out.csv"]],
      [utf8(TOWNS), stray(TOWNS), ["in.csv"]],
      [stray("town\nBern\nSion\n"), stray(TOWNS), ["out.csv", "in.csv"]],
      [utf8("town\nBern\n"), utf8(TOWNS), []],
    ]
  ) {
    const messages = await messagesOf(COVERS, output, named("in.csv", "file", source));
    assert.ok(messages.length >= 2);
    for (const message of messages) {
      const notices = message.matchAll(/([\w.]+) was read as Windows-1252.*?0x92 on line 4/g);
      assert.deepEqual([...notices].map(([, name]) => name), misread);
    }
  }
});

Deno.test("a folder's files are named within the limit on a reason", async () => {
  const paths = new Set([..."abcd"].map((letter) => letter.repeat(200)));
  const folder = {
    kind: "folder",
    paths,
    links: new Set<string>(),
    executables: new Set<string>(),
    read: () => Promise.resolve(stray(TOWNS)),
  };
  const rule = { rule: "quotes", source: "docs", field: "quote" };
  const [message] = await messagesOf(rule, utf8("quote\nZürich\n"), new Map([["docs", folder]]));
  assert.match(message, /^out\.csv.*docs\/a+… was read as.*Likewise 2 more files\.\)$/);
  assert.ok(message.length <= RULE_LIMITS.reasonChars);
});

Deno.test("a reason gives away no byte or line of a sealed sample", async () => {
  const rule = { rule: "answers", sealed: "key.csv", key: "id", field: "town", min: 1 };
  const sample = named("key.csv", "sealed", stray("id,town\n1,Zürich\n2,Bern"));
  const [message] = await messagesOf(rule, utf8("id,town\n1,Zürich\n2,Bern"), sample);
  assert.match(message, /key\.csv was read as Windows-1252, not UTF-8; its owner/);
  assert.doesNotMatch(message, /0x92|on line/);
});

Deno.test("a rule that reads bytes says nothing of encodings", async () => {
  const [message] = await messagesOf({ rule: "digest", sha256: "0".repeat(64) }, stray(TOWNS));
  assert.doesNotMatch(message, /UTF-8/);
});

Deno.test("a fault at posting says how the source was read", async () => {
  const source = named("in.csv", "file", stray("Größe\n1\n"));
  const [{ message }] = await vetRule({ ...COVERS, key: "Größe" }, "out.csv", source, 1);
  assert.match(message, /in\.csv was read as Windows-1252.*line 3/);
});

Deno.test("UTF-16 that is not Latin and has no mark is still not text, and is told why", async () => {
  const check = (bytes) =>
    checkRule({ rule: "text", words: { min: 1 } }, { name: "a.txt", bytes }, new Map(), 1);
  for (const text of ["город\r\nНижний Новгород\r\n", "城市\n北京市\n", "ЖЖЖЖЖ 😀".repeat(900)]) {
    const little = Buffer.from(text, "utf16le");
    for (const bytes of [little, Buffer.from(little).swap16()]) {
      const { code, reasons } = await check(bytes);
      assert.equal(code, "not_text");
      assert.match(reasons[0].message, /UTF-16 with no byte order mark.*save it as UTF-8$/);
    }
    assert.equal((await check(Buffer.from(`\ufeff${text}`, "utf16le"))).status, "pass");
  }
  const everyByte = Uint8Array.from({ length: 256 }, (_, byte) => byte);
  for (const bytes of [everyByte, utf8("a\0b c\n"), new Uint8Array(8)]) {
    assert.match((await check(bytes)).reasons[0].message, /is binary, or holds NUL/);
  }
});
