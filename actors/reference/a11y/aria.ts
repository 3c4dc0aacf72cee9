import type { Element } from "./page.ts";
import { tokens } from "./phrase.ts";

const CORE_ROLES = tokens(`
  alert alertdialog application article banner blockquote button caption cell checkbox code
  columnheader combobox comment complementary contentinfo definition deletion dialog directory
  document emphasis feed figure form generic grid gridcell group heading image img insertion link
  list listbox listitem log main mark marquee math menu menubar menuitem menuitemcheckbox
  menuitemradio meter navigation none note option paragraph presentation progressbar radio
  radiogroup region row rowgroup rowheader scrollbar search searchbox sectionfooter sectionheader
  separator slider spinbutton status strong subscript suggestion superscript switch tab table
  tablist tabpanel term text textbox time timer toolbar tooltip tree treegrid treeitem
  graphics-document graphics-object graphics-symbol`);

const PUBLISHING_ROLES = tokens(`
  abstract acknowledgments afterword appendix backlink biblioentry bibliography biblioref chapter
  colophon conclusion cover credit credits dedication endnote endnotes epigraph epilogue errata
  example footnote foreword glossary glossref index introduction noteref notice pagebreak
  pagefooter pageheader pagelist part preface prologue pullquote qna subtitle tip toc`);

/** The roles that an author may use: WAI-ARIA's, with its graphics and publishing modules. */
export const ROLES: ReadonlySet<string> = new Set([
  ...CORE_ROLES,
  ...PUBLISHING_ROLES.map((role) => `doc-${role}`),
]);

export const ARIA_ATTRIBUTES: ReadonlySet<string> = new Set(
  tokens(`
    actions activedescendant atomic autocomplete braillelabel brailleroledescription busy checked
    colcount colindex colindextext colspan controls current describedby description details
    disabled dropeffect errormessage expanded flowto grabbed haspopup hidden invalid keyshortcuts
    label labelledby level live modal multiline multiselectable orientation owns placeholder
    posinset pressed readonly relevant required roledescription rowcount rowindex rowindextext
    rowspan selected setsize sort valuemax valuemin valuenow valuetext`)
    .map((name) => `aria-${name}`),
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
