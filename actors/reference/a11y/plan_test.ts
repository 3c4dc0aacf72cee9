import assert from "node:assert/strict";
import { utf8 } from "../../../protocol/text/decode.ts";
import { auditPage } from "./audit.ts";
import { CRITERIA, findingSchema } from "./finding.ts";
import { planRepairs } from "./plan.ts";

const FOREIGN = { id: "1", wcag: "1.1.1", line: 3, message: "It is unclear." };

Deno.test("applying the example page's repairs leaves only what a person must supply", async () => {
  const path = new URL("../../../fixtures/missions/accessibility/page.html", import.meta.url);
  let page = await Deno.readTextFile(path);
  const findings = auditPage(utf8(page));
  assert.equal(new Set(findings.map(({ kind }) => kind)).size, 9);
  for (const [index, { markup }] of planRepairs(findings).entries()) {
    page = page.replace(findings[index]!.context!.startTag!, markup!);
  }
  assert.deepEqual(auditPage(utf8(page)).map(({ kind }) => kind), ["page-lang"]);
});

Deno.test("another auditor's finding is repaired from its quotation alone", () => {
  const quote = `<img src='red-fox.jpg?a="b"'>`;
  const finding = findingSchema.parse({ ...FOREIGN, kind: "image-alt", quote, context: 7 });
  const [repair] = planRepairs([finding]);
  assert.equal(repair?.markup, '<img src="red-fox.jpg?a=&quot;b&quot;" alt="Red fox">');
  assert.match(repair.needs!, /Confirm that "Red fox"/);
});

Deno.test("words that cannot be derived are left as a marked blank", () => {
  const [repair] = planRepairs([{ ...FOREIGN, kind: "image-alt", quote: "<img src=IMG_01.jpg>" }]);
  assert.match(repair!.markup!, /alt="\[TODO: what the image shows\]"/);
});

Deno.test("every kind, known or not, has an action even when no tag is quoted", () => {
  for (const kind of [...Object.keys(CRITERIA), "contrast", "constructor"]) {
    const [repair] = planRepairs([{ ...FOREIGN, kind, quote: "plain words" }]);
    assert.match(repair!.action, /^[A-Z].{10,}\.$/);
    assert.doesNotMatch(JSON.stringify(repair), /undefined/);
  }
});
