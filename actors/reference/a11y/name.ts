import { inputType, roleOf } from "./aria.ts";
import { childElements, type Element, isExposed, type Page } from "./page.ts";
import { AUDIT_LIMITS } from "./limits.ts";
import { phrase, tokens } from "./phrase.ts";
import { UNSPOKEN } from "./visibility.ts";

interface Walk {
  readonly page: Page;
  /** The element being named, which is no part of its own label. */
  readonly subject: Element;
  /** References are followed one deep, which is also what ends a cycle of them. */
  readonly referred: boolean;
  /** A hidden element that `aria-labelledby` names is read whole. */
  readonly readsHidden: boolean;
}

const NAMED_BY_CONTENT = new Set(
  tokens(`button checkbox heading link menuitem menuitemcheckbox menuitemradio option radio switch
    tab treeitem doc-backlink doc-biblioref doc-glossref doc-noteref`),
);
const DEFAULT_CAPTIONS = new Map([["submit", "Submit"], ["reset", "Reset"]]);
const VISIT_STEPS = 8;

/**
 * The start of the element's accessible name, or `""` if it has none. Sources are tried in the
 * order of the W3C's name computation: `aria-labelledby`, `aria-label`, HTML's own means, the
 * content, `title`, `placeholder`.
 */
export function accessibleName(element: Element, page: Page): string {
  const walk = { page, subject: element, referred: false, readsHidden: false };
  const byContent = NAMED_BY_CONTENT.has(roleOf(element) ?? "") || element.tag === "object";
  return nameOf(element, walk, byContent);
}

function nameOf(element: Element, walk: Walk, byContent: boolean): string {
  const read = (name: string): string => attribute(element, name, walk);
  const typed = element.tag === "input" || element.tag === "textarea";
  const name = fromReferences(element, walk) || read("aria-label");
  if (name !== "") return name;
  walk.page.budget.spend(VISIT_STEPS + (element.attributes.get("role")?.length ?? 0));
  if (roleOf(element) === "none") return fromContent(element, walk);
  return fromLabels(element, walk) || fromMarkup(element, walk) ||
    (byContent ? fromContent(element, walk) : "") ||
    // An empty `alt` says that the image adds nothing, whatever its tooltip.
    (element.tag === "img" && element.attributes.get("alt") === "" ? "" : read("title")) ||
    (typed ? read("placeholder") : "");
}

function fromReferences(element: Element, walk: Walk): string {
  const ids = element.attributes.get("aria-labelledby");
  if (ids === undefined || walk.referred) return "";
  walk.page.budget.spend(ids.length);
  return gather(tokens(ids), walk, (id) => {
    const target = walk.page.byId.get(id)?.[0];
    if (target === undefined) return "";
    return nameOf(target, { ...walk, referred: true, readsHidden: !isExposed(target) }, true);
  });
}

function fromLabels(element: Element, walk: Walk): string {
  if (element !== walk.subject) return "";
  const labels = walk.page.labels.get(element) ?? [];
  return gather(labels, walk, (label) => isExposed(label) ? nameOf(label, walk, true) : "");
}

function fromMarkup(element: Element, walk: Walk): string {
  const read = (name: string): string => attribute(element, name, walk);
  const type = inputType(element);
  if (element.tag === "img" || element.tag === "area" || type === "image") return read("alt");
  if (type === "button" || type === "submit" || type === "reset") {
    return element.attributes.has("value") ? read("value") : DEFAULT_CAPTIONS.get(type) ?? "";
  }
  // A text field that stands inside another element's label lends its value.
  if (type === "text" && element !== walk.subject) return read("value");
  if (!element.tag.startsWith("svg:")) return "";
  walk.page.budget.spend(element.children.length);
  const title = childElements(element).find(({ tag }) => tag === "svg:title");
  return title ? fromContent(title, { ...walk, readsHidden: true }) : "";
}

function fromContent(element: Element, walk: Walk): string {
  return gather(element.children, walk, (child) => {
    if (typeof child === "string") return walk.readsHidden || !element.invisible ? child : "";
    if (child === walk.subject || UNSPOKEN.has(child.tag)) return "";
    if (walk.readsHidden || isExposed(child)) return nameOf(child, walk, true);
    return child.removed || child.ariaHidden ? "" : fromContent(child, walk);
  });
}

/** Stops at a phrase's length, so a long element costs no more than a short one. */
function gather<Part>(parts: readonly Part[], walk: Walk, read: (part: Part) => string): string {
  let text = "";
  for (const part of parts) {
    walk.page.budget.spend(VISIT_STEPS);
    const more = read(part);
    if (more !== "") text += ` ${more}`;
    if (text.length > AUDIT_LIMITS.phraseChars) break;
  }
  walk.page.budget.spend(text.length);
  return text === "" ? "" : phrase(text);
}

function attribute(element: Element, name: string, walk: Walk): string {
  const value = element.attributes.get(name);
  if (value === undefined) return "";
  walk.page.budget.spend(value.length);
  return phrase(value);
}
