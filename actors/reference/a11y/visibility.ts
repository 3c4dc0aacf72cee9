/** The ways in which markup withholds an element. Each is inherited by the element's content. */
export interface Visibility {
  /** Out of everyone's reach, by `display: none`, `hidden`, `inert` or the element's nature. */
  readonly removed: boolean;
  /** By `visibility`, which is the one way that a descendant can undo. */
  readonly invisible: boolean;
  readonly ariaHidden: boolean;
}

export const VISIBLE: Visibility = { removed: false, invisible: false, ariaHidden: false };

/** Elements whose content is code or data, and never part of a name, even a hidden one. */
export const UNSPOKEN: ReadonlySet<string> = new Set(
  `head title meta link base script style template noscript noframes noembed datalist param
   svg:script svg:style svg:defs svg:symbol svg:title svg:desc svg:metadata`.split(/\s+/),
);

export function visibilityOf(
  tag: string,
  attributes: ReadonlyMap<string, string>,
  parent: Visibility,
): Visibility {
  const style = attributes.get("style");
  const display = inlineStyle(style, "display");
  const visibility = inlineStyle(style, "visibility");
  const closed = attributes.has("hidden") || (tag === "dialog" && !attributes.has("open"));
  return {
    removed: parent.removed || UNSPOKEN.has(tag) || attributes.has("inert") ||
      (tag === "input" && attributes.get("type")?.toLowerCase() === "hidden") ||
      (display === undefined ? closed : display === "none"),
    invisible: visibility === "hidden" || visibility === "collapse" ||
      (parent.invisible && visibility !== "visible"),
    ariaHidden: parent.ariaHidden || attributes.get("aria-hidden")?.toLowerCase() === "true",
  };
}

/** The declaration that wins within one `style` attribute: the last, unless one is important. */
function inlineStyle(style: string | undefined, property: string): string | undefined {
  if (style === undefined) return undefined;
  let winner: string | undefined;
  let important = false;
  for (const declaration of style.toLowerCase().replace(/\/\*.*?(\*\/|$)/gs, "").split(";")) {
    const [name, value, priority] = declaration.split(/[:!]/, 3).map((part) => part.trim());
    if (name !== property || !value || (important && priority !== "important")) continue;
    [winner, important] = [value, priority === "important"];
  }
  return winner;
}
