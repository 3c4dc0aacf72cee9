import { inputType } from "../aria.ts";
import { phrase } from "../phrase.ts";
import { draftFromAddress, draftFromIdentifier } from "./draft.ts";
import { attribute, blank, identify, type Remedy, rewrite, type Subject } from "./remedy.ts";
import { escapeHtml } from "./tag.ts";

const LONGEST_LABEL = 40;

export function repairImage(subject: Subject): Remedy {
  const { start } = subject;
  const draft = draftFromAddress(attribute(subject, "src") ?? attribute(subject, "data"));
  if (start && inputType(start) === "image") {
    const action = `Give ${identify(subject, "image button")} an alt that names its action.`;
    return { action, ...named(subject, "alt", "what the button does", draft) };
  }
  const name = start === undefined || start.tag === "img" ? "alt" : "aria-label";
  const decoration = name === "alt" ? 'alt=""' : 'aria-hidden="true"';
  const image = identify(subject, "image");
  return {
    action: `Describe ${image} in ${name}. If it is only decoration, write ${decoration} instead.`,
    ...named(subject, name, "what the image shows", draft),
  };
}

export function repairLink(subject: Subject): Remedy {
  const name = subject.start?.tag === "area" ? "alt" : "aria-label";
  const link = identify(subject, "link");
  return {
    action: `Name ${link} with ${name}, unless text or an image's alt inside it can do so.`,
    ...named(subject, name, "where the link leads", draftFromAddress(attribute(subject, "href"))),
  };
}

export function repairButton(subject: Subject): Remedy {
  const name = subject.start?.tag === "input" ? "value" : "aria-label";
  const draft = draftFromAttributes(subject, ["name", "id", "class"]);
  return {
    action: `Name ${identify(subject, "button")} with ${name}, by its action rather than its look.`,
    ...named(subject, name, "what the button does", draft),
  };
}

export function repairFrame(subject: Subject): Remedy {
  const draft = draftFromAddress(attribute(subject, "src")) ??
    draftFromAttributes(subject, ["name", "id"]);
  return {
    action: `Give ${identify(subject, "frame")} a title.`,
    ...named(subject, "title", "what the frame holds", draft),
  };
}

export function repairField(subject: Subject): Remedy {
  const { start, context } = subject;
  const field = identify(subject, "field");
  const what = "what the field asks for";
  // By convention the caption of a tick box follows it, and any other field's comes first.
  const ticked = /^(checkbox|radio)$/.test((start && inputType(start)) ?? "");
  const beside = ticked ? context.after : context.before;
  const caption = beside !== undefined && beside.length <= LONGEST_LABEL && /\p{L}/u.test(beside)
    ? beside.replace(/[\s:*]+$/, "")
    : undefined;
  const draft = caption ?? draftFromAttributes(subject, ["name", "id"]);
  if (start === undefined || !/^(input|select|textarea)$/.test(start.tag)) {
    return { action: `Give ${field} a label.`, ...named(subject, "aria-label", what, draft) };
  }
  const id = start.attributes.get("id") || blank("an unused id");
  const label = `<label for="${escapeHtml(id)}">${escapeHtml(draft ?? blank(what))}</label>`;
  const reuse = caption ? ` If "${caption}" beside it is its caption, the label replaces it.` : "";
  const needsId = start.attributes.get("id") ? "" : " Choose an id for the field and its label.";
  return {
    action: `Tie a visible label to ${field}.${reuse}`,
    markup: `${label} ${rewrite(subject, { id })}`,
    needs: wording(what, draft) + needsId,
  };
}

function named(
  subject: Subject,
  name: string,
  what: string,
  draft: string | undefined,
): Omit<Remedy, "action"> {
  return {
    markup: rewrite(subject, { [name]: draft ?? blank(what) }),
    needs: wording(what, draft),
  };
}

function wording(what: string, draft: string | undefined): string {
  if (draft === undefined) return `Write ${what}.`;
  return `Confirm that "${phrase(draft)}" says ${what}: it is a guess from the markup.`;
}

function draftFromAttributes(subject: Subject, names: readonly string[]): string | undefined {
  return names.map((name) => draftFromIdentifier(attribute(subject, name))).find(Boolean);
}
