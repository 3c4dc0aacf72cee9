import { barsZoom, viewportSettings } from "../checks/document.ts";
import { intendedLanguage } from "../language.ts";
import { phrase } from "../phrase.ts";
import { attribute, blank, identify, type Remedy, rewrite, type Subject } from "./remedy.ts";
import { escapeHtml } from "./tag.ts";

export function repairTitle({ start, context: { suggestion } }: Subject): Remedy {
  return {
    action: start?.tag === "title"
      ? "Replace the whole of the empty <title> element."
      : "Add a <title> to the page's <head>.",
    markup: `<title>${escapeHtml(suggestion ?? blank("the page's subject"))}</title>`,
    needs: suggestion
      ? `Confirm that "${suggestion}", the first heading, tells this page from its neighbours.`
      : "Write the page's subject.",
  };
}

export function repairPageLanguage(subject: Subject): Remedy {
  const { lang, needs } = language(subject);
  if (subject.start?.tag === "html") {
    const action = "Declare the page's language on <html>.";
    return { action, markup: rewrite(subject, { lang }), needs };
  }
  const action =
    "Declare the page's language on <html>. If there is none, add it after the doctype.";
  return { action, markup: `<html lang="${escapeHtml(lang)}">`, needs };
}

export function repairPartLanguage(subject: Subject): Remedy {
  const { lang, needs } = language(subject);
  const action = `Give ${identify(subject, "passage")} a valid language tag.`;
  return { action, markup: rewrite(subject, { lang }), needs };
}

export function repairZoom(subject: Subject): Remedy {
  const settings = viewportSettings(attribute(subject, "content") ?? "");
  const bars = settings.filter(barsZoom).join(" and ") || "user-scalable and maximum-scale";
  const content = settings.filter((setting) => !barsZoom(setting)).join(", ");
  return {
    action: `Remove ${bars} from the viewport's content.`,
    markup: rewrite(subject, { content: content || "width=device-width" }),
  };
}

export function repairRefresh(subject: Subject): Remedy {
  const target = (attribute(subject, "content") ?? "")
    .replace(/^[\d.\s]*[;,]?\s*(url\s*=\s*)?/i, "").replace(/^['"]|['"]$/g, "");
  if (target === "") {
    return {
      action: "Delete the <meta> that reloads the page, and let readers reload when they choose.",
      needs: "Decide whether the page needs a button that reloads it.",
    };
  }
  return {
    action: `Redirect to "${phrase(target)}" with no delay, or better, from the server.`,
    markup: rewrite(subject, { content: `0; url=${target}` }),
  };
}

export function repairMotion(subject: Subject): Remedy {
  const tag = subject.start?.tag === "blink" ? "strong" : "div";
  return {
    action: `Make ${identify(subject, "moving content")} a <${tag}>, and change its end tag too.`,
    markup: subject.start && `<${tag}>`,
  };
}

function language(subject: Subject): { lang: string; needs: string } {
  const lang = intendedLanguage(subject.context.suggestion ?? attribute(subject, "lang") ?? "");
  if (lang !== undefined) return { lang, needs: `Confirm that the text's language is "${lang}".` };
  const sample = subject.context.text ? `"${subject.context.text}"` : "the text";
  return {
    lang: blank("language tag"),
    needs: `Name the language of ${sample} by its BCP 47 tag, such as "en" or "pt-BR".`,
  };
}
