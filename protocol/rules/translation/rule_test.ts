import assert from "node:assert/strict";
import { fileOf, RuleTrial, utf16 } from "../../../tests/support/rule_trial.ts";
import { translation } from "./rule.ts";

const json = JSON.stringify;

function trial(source, { from = "en.json", to = "de.json", ...more } = {}) {
  const file = fileOf(typeof source === "string" ? source : json(source));
  return new RuleTrial(translation, { rule: "translation", source: from, ...more }, to, {
    [from]: file,
  });
}

Deno.test("a translation has the source's keys, lists and kinds of value", async () => {
  const rule = trial({ a: { b: "Save" }, list: ["Open", "Close"], size: 3, none: "" });
  const right = { none: "", size: 2, list: ["Öffnen", "Schließen"], a: { b: "Speichern" } };
  await rule.passes(`\ufeff${json(right, null, 2).replaceAll("\n", "\r\n")}`);
  const wrong = [
    [{ a: {} }, "missing_key", /"a.b".*"Save"/],
    [{ list: ["Öffnen"] }, "missing_key", /"list\[1\]"/],
    [{ more: "Mehr" }, "extra_key", /"more"/],
    [{ a: "Speichern" }, "wrong_type", /expected a mapping/],
    ...["", " \u200b", null].map((b) => [{ a: { b } }, "empty_value", /"Save"/]),
  ];
  for (const [change, ...fault] of wrong) await rule.fails(json({ ...right, ...change }), ...fault);
});

Deno.test("placeholders are kept, in any order that the format allows", async () => {
  const PLURAL = "{n, plural, one {One file} other {# files}}";
  const SELECT = "{g, select, male {He left} other {They left}}";
  const cases = [
    ["Hi {{name}}", "Hallo {{ name }}", "Hallo {{Name}}", "Hallo {name}"],
    ["Hi {name}", "Salut l'{name}", "Hallo", "Hallo {name} {x}"],
    ["Hi %{name}", "Hallo %{name}", "Hallo {name}"],
    ["{n}% done", "%{n} bitti", "bitti"],
    ["%s has %d", "%2$d bei %1$s", "%d bei %s", "%s hat"],
    ["Hi %(name)s, 5%%", "Hallo %(name)s", "Hallo %(Name)s"],
    ["100% sure", "100%ig sicher"],
    ["%b %d, %Y", "%e. %B %Y"],
    [PLURAL, "{n, plural, few {# pliki} other {# plików}}", "{n, plural, other {pliki}}"],
    [PLURAL, "{n} 個のファイル", "{m} 個のファイル"],
    [SELECT, "{g, select, male {Er ging} other {Sie ging}}", "{g, select, m {Er} other {Sie}}"],
  ];
  for (const [source, right, ...wrongs] of cases) {
    await trial({ a: source }).passes(json({ a: right }));
    for (const a of wrongs) await trial({ a: source }).fails(json({ a }), "placeholder_differs");
  }
  for (const a of ["{n, plural, one {# Datei}}", "{n, plural, eins {a} other {# b}}", "{n"]) {
    await trial({ a: PLURAL }).fails(json({ a }), "bad_message");
  }
  await trial({ a: PLURAL, b: "The {x}" })
    .fails(json({ a: "{n} fichiers", b: "L'{x}" }), "placeholder_differs", /apostrophe/);
});

Deno.test("each language has its own plural keys", async () => {
  const files = trial({
    f_one: "{{count}} file in {{dir}}",
    f_other: "{{count}} files in {{dir}}",
  });
  const f_other = "{{count}} plików w {{dir}}";
  await files.passes(json({ f_other }));
  await files.passes(json({ f_one: "Jeden plik w {{dir}}", f_few: f_other, f_other }));
  await files.fails(json({ f_one: f_other }), "missing_key", /f_other/);
  await files.fails(json({ f_few: "{{count}} pliki", f_other }), "placeholder_differs", /dir/);
  await files.fails(json({ f_few: "", f_other }), "empty_value");
  await files.fails(json({ f_few: 3, f_other }), "extra_key");
  await trial({ f: "A file", f_plural: "{{count}} files" })
    .passes(json({ f_0: "Plik", f_1: "{{count}} pliki", f_2: "{{count}} plików" }));
  await trial({ f: "Chosen: {{count}}" })
    .passes(json({ f_one: "Wybrano jeden", f_other: "Wybrano {{count}}" }));
  await trial({ f: "{{n}} item(s)" }).passes(json({ f: "{{n}} prvkov", f_one: "Jeden prvok" }));
  await trial({ f: "{{n}} item(s)" }).fails(json({ f_one: "{{n}} prvok" }), "missing_key");
  await trial({ f: "Chosen: %{count}" })
    .passes(json({ f: { one: "Wybrano jeden", other: "Wybrano %{count}" } }));
});

Deno.test("YAML may have another locale at the top, anchors and merges", async () => {
  const rule = trial(
    "en:\n  base: &b\n    no: Never\n  form:\n    <<: *b\n    n: {one: A day, other: '%{count} days'}\n" +
      "  months: [~, January]\n  order: [':year']\n",
    { from: "en.yml", to: "de.yml" },
  );
  const german = ":\n  base: {no: Nie}\n  form:\n    no: Nie\n    n: {other: '%{count} Tage'}\n" +
    "  months: [~, Januar]\n  order: [':year']\n";
  await rule.passes(`de${german}`);
  await rule.fails(`en${german}`, "wrong_locale", /make it "de"/);
  await rule.fails("de:\n  a: %{x} b\n", "bad_yaml", /line 2.*put quotes/);
  await rule.fails("de:\n  a:\u00a0b\n  c: d\n", "bad_yaml", /no-break space/);
  await trial({ app: { a: "Save" } }).fails(json({ foo: { a: "Sichern" } }), "missing_key");
});

Deno.test("lazy translations fail, and say how they are lazy", async () => {
  const source = { k1: "Save", k2: "Open file", k3: "Close", k4: "Delete", k5: "Try it again now" };
  const texts = Object.values(source);
  const lazy = [
    [(text) => text, /as it was/],
    [(text) => ` ${text.toUpperCase()}! 🇩🇪`, /as it was/],
    [(text) => [...text].join("\u200b"), /as it was/],
    [(text) => `[DE] ${text}`, /something added/],
    [(text, index) => `${text} (übersetzt ${index})`, /something added/],
    [(_, index) => `Wort ${index}`, /same words stand for 5/],
    [(_, index) => texts[(index + 1) % 5], /another text/],
    [() => "…", /no words/],
  ];
  for (const [change, why] of lazy) {
    const output = Object.keys(source).map((key, index) => [key, change(texts[index], index)]);
    await trial(source).fails(json(Object.fromEntries(output)), "untranslated", why);
  }
  const one = (from, to, why) =>
    trial({ hint: from }).fails(json({ hint: to }), "untranslated", why);
  await one("Try it again", "Trý ít ágáín", /something added/);
  await one("Try it again", "Hint", /its own key/);
  await one("Nothing was saved, because the disk has no room left on it", "Ja", /too short/);
});

Deno.test("the share leaves out what has nothing to translate, and may be met exactly", async () => {
  const fixed = { n: "{n}", url: "https://example.com/a", ok: "OK", dash: "–" };
  const source = { ...fixed, a: "Name", b: "Status", c: "Save", d: "Open", e: "Close" };
  const output = { ...source, c: "Sichern", d: "Öffnen", e: "Schließen" };
  await trial(source).fails(json(output), "untranslated", /2 of 5 texts/);
  await trial(source).passes(json({ ...output, b: "Zustand" }));
  await trial(source, { maxUnchanged: 0.4 }).passes(json(output));
  await trial(source, { maxUnchanged: 1 }).passes(json(source));
});

Deno.test("a file that cannot be read says why, within the limits", async () => {
  const [inJson, inYaml] = ["de.json", "de.yaml"].map((to) => trial({ a: "Save" }, { to }));
  const doubling = Array.from({ length: 25 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`);
  const cases = [
    [inJson, utf16('{"a":"b"}', "le", true), "not_utf8"],
    [inJson, new Uint8Array([0x22, 0xe4, 0x22]), "not_utf8"],
    [inJson, " \n", "empty_file"],
    [inJson, '```json\n{"a":"b"}\n```', "wrong_format"],
    [inJson, '{"a":"b",}', "bad_json"],
    [inJson, '{"a":"b","a":"c"}', "duplicate_key"],
    [inJson, "[".repeat(100_000), "too_deep"],
    [inJson, json({ a: "x".repeat(20_001) }), "too_large"],
    [inJson, json({ a: "{a,select,other{".repeat(1000) }), "bad_message"],
    [inYaml, "Sorry, I cannot.", "wrong_format"],
    [inYaml, "a: b\na: c", "duplicate_key"],
    [inYaml, "[".repeat(100_000), "too_deep"],
    [inYaml, "a: &a [*a]", "too_deep"],
    [inYaml, "a: *b", "bad_yaml"],
    [inYaml, ["a0: &a0 []", ...doubling].join("\n"), "too_large"],
  ];
  for (const [rule, content, code] of cases) await rule.fails(content, code);
});

Deno.test("a source that cannot serve is refused at posting", async () => {
  assert.match(await trial({}).faults(), /^source: .*no texts/);
  assert.match(await trial("{").faults(), /^source: .*not valid JSON/);
  assert.match(await trial({ a: "{n, plural, one {x}}" }).faults(), /missing other clause/);
  assert.match(await trial({ a: "b" }, { to: "de.po" }).faults(), /"de.po" is not named as/);
});
