import { ARIA_ATTRIBUTES, declaredRole } from "../aria.ts";
import { isExposed, type Page } from "../page.ts";
import { phrase, tokens } from "../phrase.ts";
import type { Fault } from "./fault.ts";

const REFERENCES = tokens(`
  for headers aria-activedescendant aria-controls aria-describedby aria-details aria-errormessage
  aria-flowto aria-labelledby aria-owns`);

export function* checkAria(page: Page): Iterable<Fault> {
  for (const element of page.elements.filter(isExposed)) {
    const role = phrase(element.attributes.get("role") ?? "");
    if (role !== "" && declaredRole(element) === undefined) {
      const message = `"${role}" is not an ARIA role, so browsers ignore it.`;
      yield { kind: "aria-role", element, message };
    }
    const unknown = unknownAriaAttributes(element.attributes);
    if (unknown.length > 0) {
      const message = `ARIA does not define ${phrase(unknown.join(", "))}, which browsers ignore.`;
      yield { kind: "aria-attribute", element, message };
    }
  }
}

/** A repeated id harms nobody until a label or an ARIA relation depends on it. */
export function* checkDuplicateIds(page: Page): Iterable<Fault> {
  const referred = new Set(
    page.elements.flatMap(({ attributes }) => REFERENCES.flatMap((n) => tokens(attributes.get(n)))),
  );
  for (const id of referred) {
    let suffix = 1;
    for (const element of page.byId.get(id)?.slice(1) ?? []) {
      do suffix++; while (page.byId.has(`${id}-${suffix}`));
      const unused = `${id}-${suffix}`;
      page.budget.spend(unused.length);
      yield {
        kind: "duplicate-id",
        element,
        message: `An earlier element has the id "${phrase(id)}", and takes every reference to it.`,
        suggestion: phrase(unused) === unused ? unused : undefined,
      };
    }
  }
}

export function unknownAriaAttributes(attributes: ReadonlyMap<string, string>): string[] {
  return [...attributes.keys()].filter((n) => n.startsWith("aria-") && !ARIA_ATTRIBUTES.has(n));
}
