import assert from "node:assert/strict";
import * as fc from "fast-check";
import { decodeText, utf8 } from "../../../protocol/text/decode.ts";
import { auditPage } from "./audit.ts";
import { findingsSchema, type Kind } from "./finding.ts";
import { AUDIT_LIMITS, type UnauditableCode } from "./limits.ts";
import { planRepairs } from "./plan.ts";

const HEAD = '<!doctype html><html lang="en"><title>Page</title>\n';

function kindsIn(markup: string): string[] {
  return auditPage(utf8(markup)).map(({ kind }) => kind);
}

const FAULTY_THEN_SOUND: Record<Exclude<Kind, `page-${string}`>, [string, string]> = {
  "part-lang": ['<p lang="french">Oui', '<p lang="fr-CA">Oui'],
  "zoom-disabled": [
    '<meta name=viewport content="maximum-scale = 1">',
    '<meta name=viewport content="maximum-scale=5">',
  ],
  "timed-refresh": ["<meta http-equiv=refresh content=5>", "<meta http-equiv=refresh content=0>"],
  "moving-text": ["<marquee>Sale</marquee>", "<marquee hidden>Sale</marquee>"],
  "image-alt": ["<svg role=img></svg>", "<svg role=img><title>Map</title></svg>"],
  "link-name": ['<a href=/><img alt=""></a>', "<a href=/><img alt=Home></a>"],
  "button-name": [
    "<button id=b aria-labelledby=b><i aria-hidden=true>x</i></button>",
    "<button aria-labelledby=n></button><p id=n hidden><b>Close</b>",
  ],
  "field-label": [
    "<label><select><option>Red</select></label>",
    "<label>Size <input></label><label for=c>Colour</label><select id=c></select>",
  ],
  "frame-title": ["<iframe></iframe>", "<iframe title=Map></iframe>"],
  "empty-heading": ["<h1>&nbsp;</h1>", "<h1 aria-label=News></h1>"],
  "heading-order": ["<h1>A</h1><h3>B</h3>", "<h1>A</h1><h3 aria-level=2>B</h3>"],
  "list-content": ["<ul><p>A</ul>", "<ul><script>1</script><li>A</ul>"],
  "orphan-item": ["<div><dd>A</div>", "<dl><div><dt>A<dd>B</div></dl>"],
  "duplicate-id": ["<p id=a><p id=a aria-describedby=a>", "<p id=a><p id=a>"],
  "aria-role": ["<p role=nots>", '<p role="nots note">'],
  "aria-attribute": ["<p aria-lable=A>", "<p aria-label=A>"],
  "hidden-focus": [
    "<p aria-hidden=true><button>A</button>",
    "<fieldset disabled aria-hidden=true><button>A</button>",
  ],
  "positive-tabindex": ["<p tabindex=2>", "<p tabindex=0>"],
};

for (const [kind, [faulty, sound]] of Object.entries(FAULTY_THEN_SOUND)) {
  Deno.test(`${kind} is found where it is, and nowhere else`, () => {
    assert.deepEqual(kindsIn(HEAD + faulty), [kind]);
    assert.deepEqual(kindsIn(HEAD + sound), []);
  });
}

Deno.test("what is hidden or decorative needs no name", () => {
  const ways = ["hidden", "inert", "aria-hidden=true", 'style="color:red; DISPLAY: none"'];
  for (const way of ways) assert.deepEqual(kindsIn(`${HEAD}<div ${way}><img>`), [], way);
  assert.deepEqual(kindsIn(`${HEAD}<template><img></template><img role=presentation>`), []);
  const shown = '<p style="visibility:hidden"><img><img style="visibility:visible">';
  assert.deepEqual(kindsIn(HEAD + shown), ["image-alt"]);
});

Deno.test("an implied element is quoted by the page's first line", () => {
  assert.deepEqual(auditPage(utf8("\r\nHello\nworld")).map(({ id, quote }) => [id, quote]), [
    ["page-lang-2-1", "Hello"],
    ["page-title-2-1", "Hello"],
  ]);
});

Deno.test("a page in a Japanese encoding is quoted as decoded, and repaired as meant", () => {
  const spellings = {
    shift_jis: [0x8e, 0x52],
    "iso-2022-jp": [0x1b, 0x24, 0x42, 0x3b, 0x33, 0x1b, 0x28, 0x42],
  };
  for (const [charset, word] of Object.entries(spellings)) {
    const start = utf8(`<html lang=ja><meta charset=${charset}><h1>`);
    const findings = auditPage(Uint8Array.of(...start, ...word, ...utf8("</h1>\n<img>")));
    assert.equal(findings[1]?.quote, "<img>");
    assert.equal(planRepairs(findings)[0]?.markup, "<title>山</title>");
  }
});

Deno.test("an encoding is declared wherever a browser finds it, and not in a comment", () => {
  for (
    const head of [
      '<?xml version="1.0" encoding="shift_jis"?><html lang=ja>',
      `<html lang=ja><style>${" ".repeat(1500)}</style><meta charset=shift_jis>`,
      "<html lang=ja><!-- <meta charset=big5> --><meta charset=shift_jis>",
    ]
  ) {
    const findings = auditPage(Uint8Array.of(...utf8(`${head}<h1>`), 0x8e, 0x52));
    assert.equal(planRepairs(findings)[0]?.markup, "<title>山</title>");
  }
});

Deno.test("any tag soup gives unique ids, whole verbatim quotations and a full plan", () => {
  const pieces = [
    ...Object.values(FAULTY_THEN_SOUND).flat(),
    ...["<a href=x>", "</a>", "<b tabindex=1>", "</b>", "<table>", "<frameset>", "</p>", "\r", "<"],
    `<img title="${"😀".repeat(120)}">`,
    `<img title="x${"😀".repeat(120)}">`,
  ];
  fc.assert(fc.property(fc.array(fc.constantFrom(...pieces)), (soup) => {
    const bytes = utf8(`${soup.join("")}.`);
    const findings = findingsSchema.parse(auditPage(bytes));
    for (const { quote } of findings) {
      assert.ok(quote.isWellFormed() && decodeText(bytes)!.text.includes(quote));
    }
    const ids = findings.map(({ id }) => id);
    assert.deepEqual(planRepairs(findings).map(({ id }) => id), [...new Set(ids)]);
  }));
});

Deno.test("a page past a limit is refused with that limit's code", () => {
  const pages: Record<UnauditableCode, string> = {
    not_text: "<p>\0a",
    empty: " \n",
    too_large: "a".repeat(AUDIT_LIMITS.pageBytes + 1),
    too_deep: "<div>".repeat(200_000),
    too_many_elements: "<br>".repeat(AUDIT_LIMITS.elements),
    too_many_attributes: `<p ${Array.from({ length: 100_000 }, (_, n) => `a${n}`).join(" ")}>`,
    too_many_findings: "<img>".repeat(AUDIT_LIMITS.findings),
    too_tangled: `<p><b title="${"a".repeat(500_000)}">${"<p>a".repeat(10_000)}`,
  };
  for (const [code, page] of Object.entries(pages)) {
    assert.throws(() => auditPage(utf8(page)), { name: "UnauditablePageError", code });
  }
});
