import { checkLanguages, checkMeta, checkMotion, checkTitle } from "./checks/document.ts";
import type { Fault, PageCheck } from "./checks/fault.ts";
import { checkFocus } from "./checks/focus.ts";
import { checkNames } from "./checks/names.ts";
import { checkAria, checkDuplicateIds } from "./checks/semantics.ts";
import { checkHeadingOrder, checkListContent, checkOrphanItems } from "./checks/structure.ts";
import { type Context, CRITERIA, type Finding } from "./finding.ts";
import { AUDIT_LIMITS, UnauditablePageError } from "./limits.ts";
import { type Element, type Page, readPage, textOf } from "./page.ts";
import { Source, type Span } from "./source.ts";

const CHECKS: readonly PageCheck[] = [
  checkLanguages,
  checkTitle,
  checkMeta,
  checkMotion,
  checkNames,
  checkHeadingOrder,
  checkListContent,
  checkOrphanItems,
  checkAria,
  checkDuplicateIds,
  checkFocus,
];

/**
 * The accessibility faults that can be seen in a page's markup, in source order. The same bytes
 * always give the same findings, and each `quote` is a passage of `decodeText(bytes)`.
 *
 * @throws {UnauditablePageError} if the page is blank or binary, or passes one of `AUDIT_LIMITS`.
 */
export function auditPage(bytes: Uint8Array): Finding[] {
  const source = new Source(bytes);
  const page = readPage(source.markup);
  const findings = new Map<string, Finding & { column: number }>();
  for (const check of CHECKS) {
    for (const fault of check(page)) {
      const { kind, message } = fault;
      const { line, column, quote } = source.passage(spanToQuote(fault.element));
      const id = `${kind}-${line}-${column}`;
      // The parser makes several elements of one misnested tag, but there is one tag to repair.
      if (findings.has(id)) continue;
      if (findings.size === AUDIT_LIMITS.findings) {
        throw new UnauditablePageError("too_many_findings");
      }
      const context = contextOf(fault, page, source);
      findings.set(id, { id, kind, wcag: CRITERIA[kind], line, column, quote, message, context });
    }
  }
  return [...findings.values()].sort((a, b) => a.line - b.line || a.column - b.column);
}

/** An element that the parser implied has no source, so its nearest written ancestor stands in. */
function spanToQuote({ whole, startTag, parent }: Element): Span | undefined {
  if (whole && whole.end - whole.start <= AUDIT_LIMITS.quoteChars) return whole;
  return startTag ?? (parent && spanToQuote(parent));
}

function contextOf({ element, suggestion }: Fault, page: Page, source: Source): Context {
  const { start, end } = element.startTag ?? { start: 0, end: 0 };
  const hints = {
    text: textOf(element, page),
    before: page.texts[element.textStart - 1],
    after: page.texts[element.textEnd],
    suggestion,
  };
  return {
    startTag: end - start <= AUDIT_LIMITS.startTagChars ? source.markup.slice(start, end) : "",
    ...Object.fromEntries(Object.entries(hints).filter(([, hint]) => hint)),
  };
}
