import { isFocusable, tabIndex } from "../aria.ts";
import { isRendered, type Page } from "../page.ts";
import type { Fault } from "./fault.ts";

export function* checkFocus(page: Page): Iterable<Fault> {
  for (const element of page.elements.filter(isRendered)) {
    const index = tabIndex(element) ?? 0;
    if (index > 0) {
      const message = `A tabindex of ${index} takes this element out of the page's reading order.`;
      yield { kind: "positive-tabindex", element, message };
    }
    if (element.ariaHidden && index >= 0 && isFocusable(element)) {
      const message = "The Tab key reaches this element, but aria-hidden keeps it unannounced.";
      yield { kind: "hidden-focus", element, message };
    }
  }
}
