import assert from "node:assert/strict";
import { isInFamily, wordSearch } from "./search.ts";

Deno.test("a search heeds neither case nor accents, in the query or in the text", () => {
  const alike = [
    ["cafe", "Café"],
    ["caf\u00e9", "Cafe\u0301"],
    ["strasse", "Straße"],
    ["istanbul", "İstanbul"],
    ["lodz", "Łódź"],
    ["soren's oeuvre", "Søren’s œuvre"],
    ["οδος", "ΟΔΌΣ"],
    ["csv", "ＣＳＶ"],
  ] as const;
  for (const [one, other] of alike) {
    assert.ok(wordSearch(one)(other) && wordSearch(other)(one), other);
  }
});

Deno.test("a search needs every word, in any order, and keeps other scripts' letters apart", () => {
  assert.ok(wordSearch(" menu  caf")("Café menus"));
  assert.ok(wordSearch("")("Anything"));
  assert.ok(!wordSearch("cafe wine")("Café menus"));
  assert.ok(!wordSearch("काम")("कम"));
  assert.ok(!wordSearch("かき")("かぎ"));
});

Deno.test("a skill's family ends at a dot", () => {
  const skills = ["data", "data.cleaning", "data.cleaning.csv", "database", "big.data"];
  const under = (family: string): string[] => skills.filter((skill) => isInFamily(skill, family));
  assert.deepEqual(under("data"), ["data", "data.cleaning", "data.cleaning.csv"]);
  assert.deepEqual(under("data."), ["data.cleaning", "data.cleaning.csv"]);
  assert.deepEqual(under("data.clean"), []);
});
