import { intendedLanguage, isLanguage } from "../language.ts";
import { isRendered, type Page, textOf } from "../page.ts";
import { phrase } from "../phrase.ts";
import type { Fault } from "./fault.ts";

// WCAG exempts a time limit of more than twenty hours.
const EXEMPT_DELAY_SECONDS = 20 * 60 * 60;

export function* checkTitle(page: Page): Iterable<Fault> {
  const title = page.elements.find(({ tag }) => tag === "title");
  if (title?.children.length) return;
  const heading = page.elements.find((e) => /^h[1-6]$/.test(e.tag) && e.textEnd > e.textStart);
  yield {
    kind: "page-title",
    element: title ?? page.elements.find(({ tag }) => tag === "head")!,
    message: title ? "The page's title is empty." : "The page has no title.",
    suggestion: heading && textOf(heading, page),
  };
}

export function* checkLanguages(page: Page): Iterable<Fault> {
  for (const element of page.elements) {
    const lang = element.attributes.get("lang") ?? "";
    const isRoot = element === page.root;
    // Inside the page, an empty `lang` is the way to say that the language is unknown.
    if (!isRoot && (lang === "" || element.textEnd === element.textStart)) continue;
    if (isLanguage(lang)) continue;
    yield {
      kind: isRoot ? "page-lang" : "part-lang",
      element,
      message: lang.trim() === ""
        ? "No language is declared, so a screen reader must guess how to pronounce the text."
        : `"${phrase(lang)}" is not a language tag, so a screen reader cannot choose a voice.`,
      suggestion: intendedLanguage(lang) ??
        intendedLanguage(element.attributes.get("xml:lang") ?? ""),
    };
  }
}

export function* checkMeta(page: Page): Iterable<Fault> {
  for (const element of page.elements.filter(({ tag }) => tag === "meta")) {
    const read = (name: string): string => element.attributes.get(name)?.toLowerCase() ?? "";
    const bar = read("name") === "viewport" && viewportSettings(read("content")).find(barsZoom);
    if (bar) {
      const message = `"${phrase(bar)}" stops readers from zooming to twice the size.`;
      yield { kind: "zoom-disabled", element, message };
    }
    const seconds = read("http-equiv") === "refresh" ? Number.parseInt(read("content"), 10) : 0;
    if (seconds > 0 && seconds <= EXEMPT_DELAY_SECONDS) {
      const message = `The page is replaced after ${seconds} s, and readers cannot stop it.`;
      yield { kind: "timed-refresh", element, message };
    }
  }
}

export function* checkMotion(page: Page): Iterable<Fault> {
  for (const element of page.elements) {
    if ((element.tag !== "marquee" && element.tag !== "blink") || !isRendered(element)) continue;
    if (element.children.length === 0) continue;
    const message = `<${element.tag}> asks for motion that readers cannot pause.`;
    yield { kind: "moving-text", element, message };
  }
}

/** The `name=value` pairs of a viewport's content. Browsers take commas, semicolons or spaces. */
export function viewportSettings(content: string): string[] {
  return content.split("=").map((part) => part.trim()).join("=").match(/[^\s,;]+/g) ?? [];
}

export function barsZoom(setting: string): boolean {
  const [name, value = ""] = setting.toLowerCase().split("=");
  const number = value === "yes" ? 1 : value === "no" ? 0 : Number.parseFloat(value);
  if (name === "user-scalable") return Math.abs(number) < 1;
  return name === "maximum-scale" && number >= 0 && number < 2;
}
