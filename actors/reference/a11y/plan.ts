import { type Finding, isKind, type Kind } from "./finding.ts";
import { phrase } from "./phrase.ts";
import * as document from "./repairs/document.ts";
import * as names from "./repairs/names.ts";
import type { Remedy, Subject } from "./repairs/remedy.ts";
import * as semantics from "./repairs/semantics.ts";
import * as structure from "./repairs/structure.ts";
import { readStartTag } from "./repairs/tag.ts";

/** One record of `plan.json`. It has the id of the finding that it answers. */
interface Repair extends Pick<Finding, "id" | "kind" | "wcag" | "line">, Remedy {}

const REMEDIES: Readonly<Record<Kind, (subject: Subject) => Remedy>> = {
  "page-title": document.repairTitle,
  "page-lang": document.repairPageLanguage,
  "part-lang": document.repairPartLanguage,
  "zoom-disabled": document.repairZoom,
  "timed-refresh": document.repairRefresh,
  "moving-text": document.repairMotion,
  "image-alt": names.repairImage,
  "link-name": names.repairLink,
  "button-name": names.repairButton,
  "field-label": names.repairField,
  "frame-title": names.repairFrame,
  "empty-heading": structure.repairEmptyHeading,
  "heading-order": structure.repairHeadingOrder,
  "list-content": structure.repairListContent,
  "orphan-item": structure.repairOrphanItem,
  "duplicate-id": semantics.repairDuplicateId,
  "aria-role": semantics.repairRole,
  "aria-attribute": semantics.repairAriaAttributes,
  "hidden-focus": semantics.repairHiddenFocus,
  "positive-tabindex": semantics.repairTabIndex,
};

/**
 * One repair for each finding, in the same order. It needs no page, and never throws: a finding
 * from another auditor is read from its quotation, and one of an unknown kind is left to a person.
 */
export function planRepairs(findings: readonly Finding[]): Repair[] {
  return findings.map((finding) => {
    const { id, kind, wcag, line } = finding;
    const { action, markup, needs } = isKind(kind)
      ? REMEDIES[kind](subjectOf(finding))
      : referToPerson(finding);
    return { id, kind, wcag, line, action, ...(markup && { markup }), ...(needs && { needs }) };
  });
}

function subjectOf({ quote, context = {} }: Finding): Subject {
  const { startTag = quote, ...hints } = context;
  // Another auditor's hints can be of any length.
  const brief = Object.entries(hints).map((
    [name, hint],
  ) => [name, phrase(hint ?? "") || undefined]);
  return { start: readStartTag(startTag), context: Object.fromEntries(brief) };
}

function referToPerson({ kind, wcag, line, quote, message }: Finding): Remedy {
  return {
    action: `Bring "${phrase(quote)}" on line ${line} up to WCAG ${wcag}. Reported: ${message}`,
    needs: `Work out the change: the planner has no remedy for the kind "${phrase(kind)}".`,
  };
}
