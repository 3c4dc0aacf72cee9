import { closest } from "../../../../protocol/text/suggest.ts";
import { ARIA_ATTRIBUTES, ROLES } from "../aria.ts";
import { unknownAriaAttributes } from "../checks/semantics.ts";
import { phrase } from "../phrase.ts";
import { attribute, blank, identify, type Remedy, rewrite, type Subject } from "./remedy.ts";

// Each search for a near spelling is dear, and a tag with more slips than this is not a typo.
const MOST_RESPELLINGS = 4;

export function repairRole(subject: Subject): Remedy {
  const written = attribute(subject, "role");
  const role = written && closest(written, ROLES);
  const element = identify(subject, "element");
  return {
    action: role
      ? `Change the role of ${element} from "${written}" to "${role}".`
      : `Remove the role${written ? ` "${phrase(written)}"` : ""} from ${element}.`,
    markup: rewrite(subject, { role }),
    needs: role
      ? `Confirm that "${role}" was meant.`
      : "Choose a real role, if the element's own does not fit.",
  };
}

export function repairAriaAttributes(subject: Subject): Remedy {
  const attributes = subject.start?.attributes ?? new Map<string, string>();
  const changes: Record<string, string | undefined> = {};
  const steps = unknownAriaAttributes(attributes).map((name, index) => {
    const meant = index < MOST_RESPELLINGS ? respell(name) : undefined;
    changes[name] = undefined;
    if (meant === undefined || attributes.has(meant)) return `remove ${name}`;
    changes[meant] = attributes.get(name);
    return `rename ${name} to ${meant}`;
  });
  const edits = steps.join(", and ") || "correct or remove each unknown aria- attribute";
  return {
    action: `On ${identify(subject, "element")}, ${edits}.`,
    markup: steps.length > 0 ? rewrite(subject, changes) : undefined,
    needs: "Confirm what each attribute was meant to say.",
  };
}

export function repairDuplicateId(subject: Subject): Remedy {
  const id = subject.context.suggestion ?? blank("an unused id");
  return {
    action: `Change the id of ${identify(subject, "element")} to "${id}".`,
    markup: rewrite(subject, { id }),
    needs: "Point the labels, ARIA references and styles that mean this element at the new id.",
  };
}

export function repairHiddenFocus(subject: Subject): Remedy {
  return {
    action: `Take ${identify(subject, "element")} out of the tab order.`,
    markup: rewrite(subject, { tabindex: "-1" }),
    needs: "Confirm that nobody needs it. If they do, remove the aria-hidden around it instead.",
  };
}

export function repairTabIndex(subject: Subject): Remedy {
  const native = /^(button|input|select|textarea)$/.test(subject.start?.tag ?? "") ||
    attribute(subject, "href") !== undefined;
  const element = identify(subject, "element");
  return {
    action: native
      ? `Remove the tabindex of ${element}, which takes focus without one.`
      : `Set the tabindex of ${element} to 0, so that it takes focus in reading order.`,
    markup: rewrite(subject, { tabindex: native ? undefined : "0" }),
  };
}

/** Compares without the prefix, which would make any two short names look alike. */
function respell(name: string): string | undefined {
  const stem = (attribute: string): string => attribute.slice("aria-".length);
  const meant = closest(stem(name), [...ARIA_ATTRIBUTES].map(stem));
  return meant && `aria-${meant}`;
}
