import { declaredRole, inputType, roleOf, tabIndex } from "../aria.ts";
import { accessibleName } from "../name.ts";
import { type Element, isExposed, type Page } from "../page.ts";
import { phrase, tokens } from "../phrase.ts";
import type { Fault } from "./fault.ts";

const MESSAGES = {
  "image-alt": "This image has no text alternative.",
  "link-name": "This link has no name, so a screen reader cannot say where it leads.",
  "button-name": "This button has no name, so a screen reader cannot say what it does.",
  "field-label": "This field has no label, so a screen reader cannot say what to enter.",
  "frame-title": "This frame has no title, so a screen reader cannot say what it holds.",
  "empty-heading": "This heading has no text, and leaves a blank in the page's outline.",
} as const;

type NameKind = keyof typeof MESSAGES;

const FIELD_ROLES = new Set(
  tokens("textbox searchbox combobox listbox checkbox radio switch slider spinbutton"),
);

/** Finds the elements that need an accessible name and have none. */
export function* checkNames(page: Page): Iterable<Fault> {
  for (const element of page.elements.filter(isExposed)) {
    const kind = nameNeeded(element);
    if (kind === undefined || accessibleName(element, page) !== "") continue;
    const lost = tokens(element.attributes.get("aria-labelledby")).find((id) => !page.byId.has(id));
    const cause = lost ? ` Its aria-labelledby names "${phrase(lost)}", which is no id here.` : "";
    yield { kind, element, message: MESSAGES[kind] + cause };
  }
}

function nameNeeded(element: Element): NameKind | undefined {
  const { tag, attributes } = element;
  const role = roleOf(element);
  if (role === "none") return undefined;
  if (tag === "iframe" || tag === "frame") {
    return (tabIndex(element) ?? 0) < 0 ? undefined : "frame-title";
  }
  if (role === "img") {
    return tag === "img" && attributes.get("alt") === "" ? undefined : "image-alt";
  }
  if (inputType(element) === "image") return "image-alt";
  if (tag === "object" && attributes.has("data") && !declaredRole(element)) return "image-alt";
  if (role === "link") return "link-name";
  if (role === "button" || role === "menuitem" || role === "tab") return "button-name";
  if (role === "heading") return "empty-heading";
  return FIELD_ROLES.has(role ?? "") ? "field-label" : undefined;
}
