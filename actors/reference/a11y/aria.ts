// @ts-types="@types/aria-query"
import { aria, roles } from "aria-query";
import type { Element } from "./page.ts";
import { tokens } from "./phrase.ts";

// What browsers accept beyond the library's tables, mostly from the draft of ARIA 1.3.
const FURTHER_ROLES = tokens("comment image sectionfooter sectionheader suggestion text");
const FURTHER_ATTRIBUTES = tokens("aria-actions aria-colindextext aria-rowindextext");

/** The roles that an author may use: WAI-ARIA's, with its graphics and publishing modules. */
export const ROLES: ReadonlySet<string> = new Set(
  [...roles.keys().filter((role) => !roles.get(role)!.abstract), ...FURTHER_ROLES].sort(),
);

export const ARIA_ATTRIBUTES: ReadonlySet<string> = new Set(
  [...aria.keys(), ...FURTHER_ATTRIBUTES].sort(),
);

const NATIVE_ROLES: ReadonlyMap<string, string> = new Map(Object.entries({
  button: "button",
  select: "combobox",
  textarea: "textbox",
  img: "img",
  li: "listitem",
  ul: "list",
  ol: "list",
  menu: "list",
}));
const BUTTON_TYPES = new Set(["button", "submit", "reset", "image"]);
const CONTROLS = new Set(["button", "input", "select", "textarea"]);

/**
 * The element's role, as finely as the checks need it: every `input` that is not a button is a
 * `textbox`, and `presentation` is `none`.
 */
export function roleOf(element: Element): string | undefined {
  const role = declaredRole(element);
  if (role === "image") return "img";
  if (role !== "none" && role !== "presentation") return role ?? nativeRole(element);
  // Browsers refuse to make decoration of something that takes focus or is given a name.
  const refused = isFocusable(element) ||
    ["aria-label", "aria-labelledby", "aria-describedby"].some((n) => element.attributes.has(n));
  return refused ? nativeRole(element) : "none";
}

/** The first word of `role` that is a role. The others are fallbacks. */
export function declaredRole(element: Element): string | undefined {
  return tokens(element.attributes.get("role")?.toLowerCase()).find((role) => ROLES.has(role));
}

export function inputType(element: Pick<Element, "tag" | "attributes">): string | undefined {
  if (element.tag !== "input") return undefined;
  return element.attributes.get("type")?.toLowerCase() ?? "text";
}

export function tabIndex(element: Element): number | undefined {
  const index = Number.parseInt(element.attributes.get("tabindex") ?? "", 10);
  return Number.isNaN(index) ? undefined : index;
}

export function isFocusable(element: Element): boolean {
  if (CONTROLS.has(element.tag)) return !isDisabled(element);
  const editable = /^(|true|plaintext-only)$/i.test(
    element.attributes.get("contenteditable") ?? "-",
  );
  return editable || tabIndex(element) !== undefined || isLink(element) || isSummary(element);
}

function isDisabled(control: Element): boolean {
  if (control.attributes.has("disabled")) return true;
  for (let inner = control; inner.parent; inner = inner.parent) {
    const { tag, attributes } = inner.parent;
    if (tag === "fieldset" && attributes.has("disabled") && inner.tag !== "legend") return true;
  }
  return false;
}

function isLink({ tag, attributes }: Element): boolean {
  return (tag === "a" || tag === "area" || tag === "svg:a") && attributes.has("href");
}

function isSummary({ tag, parent }: Element): boolean {
  return tag === "summary" && parent?.tag === "details";
}

function nativeRole(element: Element): string | undefined {
  const type = inputType(element);
  if (type !== undefined) return BUTTON_TYPES.has(type) ? "button" : "textbox";
  if (isLink(element)) return "link";
  if (isSummary(element)) return "button";
  return /^h[1-6]$/.test(element.tag) ? "heading" : NATIVE_ROLES.get(element.tag);
}
