import { defaultTreeAdapter, type DefaultTreeAdapterTypes as Tree, html } from "parse5";
import { AUDIT_LIMITS, Budget, UnauditablePageError } from "./limits.ts";
import { parseWithinLimits } from "./parse.ts";
import { phrase } from "./phrase.ts";
import type { Span } from "./source.ts";
import { type Visibility, visibilityOf, VISIBLE } from "./visibility.ts";

export interface Element extends Visibility {
  /** Outside HTML, the tag has a prefix: `svg:title` is not the page's `title`. */
  readonly tag: string;
  readonly attributes: ReadonlyMap<string, string>;
  readonly parent: Element | undefined;
  /** Text is held as phrases, and white space between elements is left out. */
  readonly children: readonly (Element | string)[];
  /** Absent where the parser implied the element. */
  readonly startTag: Span | undefined;
  /** From the start tag to the end tag, where the page has both. */
  readonly whole: Span | undefined;
  /** The element's text is `page.texts` from `textStart` up to `textEnd`. */
  readonly textStart: number;
  readonly textEnd: number;
}

/** A parsed page, indexed so that no check has to search it. */
export interface Page {
  readonly root: Element;
  /** In document order. The content of a `template` is not part of the page. */
  readonly elements: readonly Element[];
  readonly texts: readonly string[];
  readonly byId: ReadonlyMap<string, readonly Element[]>;
  /** The `label` elements of each control. */
  readonly labels: ReadonlyMap<Element, readonly Element[]>;
  readonly budget: Budget;
}

const LABELABLE = new Set(["button", "input", "meter", "output", "progress", "select", "textarea"]);

/** @throws {UnauditablePageError} if the markup passes a limit. */
export function readPage(markup: string): Page {
  const budget = new Budget();
  const elements: Element[] = [];
  const texts: string[] = [];

  function adopt(node: Tree.Element, parent: Element | undefined, depth: number): Element {
    // Recovery from misnesting can leave the tree deeper than the parser's stack ever was.
    if (depth > AUDIT_LIMITS.depth) throw new UnauditablePageError("too_deep");
    const tag = tagOf(node);
    const attributes = new Map(node.attrs.map(({ name, value }) => [name, value]));
    const { startTag, endTag } = node.sourceCodeLocation ?? {};
    const children: (Element | string)[] = [];
    const element = {
      tag,
      attributes,
      parent,
      children,
      startTag: startTag && { start: startTag.startOffset, end: startTag.endOffset },
      whole: startTag && endTag && { start: startTag.startOffset, end: endTag.endOffset },
      textStart: texts.length,
      textEnd: texts.length,
      ...visibilityOf(tag, attributes, parent ?? VISIBLE),
    };
    elements.push(element);
    for (const child of node.childNodes) {
      if (defaultTreeAdapter.isElementNode(child)) children.push(adopt(child, element, depth + 1));
      const text = defaultTreeAdapter.isTextNode(child) ? phrase(child.value) : "";
      if (text === "") continue;
      children.push(text);
      if (isRendered(element)) texts.push(text);
    }
    element.textEnd = texts.length;
    return element;
  }

  const root = adopt(parseWithinLimits(markup, budget), undefined, 1);
  const identified = elements.filter((element) => element.attributes.get("id"));
  const byId = Map.groupBy(identified, (element) => element.attributes.get("id")!);
  return { root, elements, texts, byId, labels: pairLabels(elements, byId, budget), budget };
}

/** Whether a browser would draw the element, as far as the markup alone can tell. */
export function isRendered(element: Element): boolean {
  return !element.removed && !element.invisible;
}

/** Whether assistive technology is told of the element. */
export function isExposed(element: Element): boolean {
  return isRendered(element) && !element.ariaHidden;
}

export function childElements(element: Element): Element[] {
  return element.children.filter((child) => typeof child !== "string");
}

/** The start of the text that the element shows. */
export function textOf(element: Element, page: Page): string {
  const end = Math.min(element.textEnd, element.textStart + AUDIT_LIMITS.phraseChars);
  return phrase(page.texts.slice(element.textStart, end).join(" "));
}

function tagOf(node: Tree.Element): string {
  if (node.namespaceURI === html.NS.HTML) return node.tagName;
  return `${node.namespaceURI === html.NS.SVG ? "svg" : "math"}:${node.tagName}`;
}

function pairLabels(
  elements: readonly Element[],
  byId: Page["byId"],
  budget: Budget,
): Map<Element, Element[]> {
  const labels = new Map<Element, Element[]>();
  for (const label of elements.filter(({ tag }) => tag === "label")) {
    const id = label.attributes.get("for");
    const control = id === undefined ? firstControl(label, budget) : byId.get(id)?.[0];
    if (control === undefined || !LABELABLE.has(control.tag)) continue;
    if (!labels.has(control)) labels.set(control, []);
    labels.get(control)!.push(label);
  }
  return labels;
}

function firstControl(element: Element, budget: Budget): Element | undefined {
  budget.spend(element.children.length);
  for (const child of childElements(element)) {
    if (LABELABLE.has(child.tag) && !child.removed) return child;
    const control = firstControl(child, budget);
    if (control) return control;
  }
  return undefined;
}
