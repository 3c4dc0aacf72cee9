import { attribute, identify, type Remedy, rewrite, type Subject } from "./remedy.ts";
import { writeStartTag } from "./tag.ts";

export function repairEmptyHeading(subject: Subject): Remedy {
  const { after } = subject.context;
  return {
    action: `Write text in ${identify(subject, "heading")}, or delete it if it only makes space.`,
    needs: `Write a heading for the section${after ? ` that begins "${after}"` : ""}.`,
  };
}

export function repairHeadingOrder(subject: Subject): Remedy {
  const { start, context } = subject;
  const heading = identify(subject, "heading");
  const level = Number(context.suggestion);
  if (start === undefined || !Number.isInteger(level) || level < 1) {
    return {
      action: `Put ${heading} at most one level below the heading before it.`,
      needs: "Choose the level from the page's outline.",
    };
  }
  const needs = "Check the headings that follow: its peers and subheadings must move with it.";
  if (attribute(subject, "aria-level") || !/^h[1-6]$/.test(start.tag) || level > 6) {
    const markup = rewrite(subject, { "aria-level": String(level) });
    return { action: `Put ${heading} at level ${level}.`, markup, needs };
  }
  return {
    action: `Make ${heading} an <h${level}>, change its end tag too, and set its size in CSS.`,
    markup: writeStartTag({ ...start, tag: `h${level}` }, {}),
    needs,
  };
}

export function repairListContent(subject: Subject): Remedy {
  const stray = subject.context.suggestion ?? "whatever is not an <li>";
  const list = identify(subject, "list");
  return {
    action: /^<[uo]l>$/.test(stray)
      ? `In ${list}, move the nested ${stray} inside the <li> that it belongs to.`
      : `In ${list}, put ${stray} inside a plain <li>, or move it out of the list.`,
    needs: "Decide which of the list's direct content is an item.",
  };
}

export function repairOrphanItem(subject: Subject): Remedy {
  const list = /^d[td]$/.test(subject.start?.tag ?? "") ? "<dl>" : "<ul> or <ol>";
  const parent = subject.context.suggestion ?? "its present parent";
  return {
    action: `Make ${identify(subject, "item")} a direct child of a ${list}, not of ${parent}.`,
    needs: "Decide which of its neighbours belong to the same list.",
  };
}
