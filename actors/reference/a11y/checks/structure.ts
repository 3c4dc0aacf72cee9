import { declaredRole, roleOf } from "../aria.ts";
import { type Element, isExposed, type Page } from "../page.ts";
import { phrase } from "../phrase.ts";
import type { Fault } from "./fault.ts";

export function* checkHeadingOrder(page: Page): Iterable<Fault> {
  let previous: number | undefined;
  for (const element of page.elements) {
    if (!isExposed(element) || roleOf(element) !== "heading") continue;
    const level = headingLevel(element);
    if (previous !== undefined && level > previous + 1) {
      const message =
        `A level ${level} heading follows one of level ${previous}, skipping a level.`;
      yield { kind: "heading-order", element, message, suggestion: String(previous + 1) };
    }
    previous = level;
  }
}

export function* checkListContent(page: Page): Iterable<Fault> {
  for (const element of page.elements) {
    if (element.tag !== "ul" && element.tag !== "ol") continue;
    if (!isExposed(element) || roleOf(element) !== "list") continue;
    const stray = element.children.find((child) =>
      typeof child === "string" || (isExposed(child) && roleOf(child) !== "listitem")
    );
    if (stray === undefined) continue;
    const what = typeof stray === "string" ? `the text "${stray}"` : describe(stray, roleOf(stray));
    const message = `This list directly holds ${what}, which is not a list item.`;
    yield { kind: "list-content", element, message, suggestion: what };
  }
}

export function* checkOrphanItems(page: Page): Iterable<Fault> {
  // A role can be long, and a list can have many items.
  const parentRoles = new Map<Element, string | undefined>();
  for (const element of page.elements) {
    const { tag, parent } = element;
    if (!parent || !/^(li|dt|dd)$/.test(tag) || !isExposed(element)) continue;
    if (declaredRole(element) !== undefined) continue;
    if (!parentRoles.has(parent)) parentRoles.set(parent, roleOf(parent));
    const role = parentRoles.get(parent);
    const listed = tag === "li"
      ? role === "list" || (role === "none" && /^(ul|ol|menu)$/.test(parent.tag))
      : (parent.tag === "div" ? parent.parent : parent)?.tag === "dl";
    if (listed) continue;
    const where = describe(parent, role);
    const message = `This <${tag}> stands in ${where}, so it is not announced as part of a list.`;
    yield { kind: "orphan-item", element, message, suggestion: where };
  }
}

function headingLevel({ tag, attributes }: Element): number {
  const stated = Number.parseInt(attributes.get("aria-level") ?? "", 10);
  if (stated >= 1) return stated;
  return /^h[1-6]$/.test(tag) ? Number(tag[1]) : 2;
}

function describe(element: Element, role: string | undefined): string {
  const stated = role !== undefined && element.attributes.has("role") ? ` role="${role}"` : "";
  return `<${phrase(element.tag.replace(/^(svg|math):/, ""))}${stated}>`;
}
