import { tokens } from "./phrase.ts";

// ISO 639-1, with the retired codes that BCP 47 still accepts.
const TWO_LETTER_CODES = new Set(tokens(`
  aa ab ae af ak am an ar as av ay az ba be bg bh bi bm bn bo br bs ca ce ch co cr cs cu cv cy da de
  dv dz ee el en eo es et eu fa ff fi fj fo fr fy ga gd gl gn gu gv ha he hi ho hr ht hu hy hz ia id
  ie ig ii ik in io is it iu iw ja ji jv jw ka kg ki kj kk kl km kn ko kr ks ku kv kw ky la lb lg li
  ln lo lt lu lv mg mh mi mk ml mn mo mr ms mt my na nb nd ne ng nl nn no nr nv ny oc oj om or os pa
  pi pl ps pt qu rm rn ro ru rw sa sc sd se sg sh si sk sl sm sn so sq sr ss st su sv sw ta te tg th
  ti tk tl tn to tr ts tt tw ty ug uk ur uz ve vi vo wa wo xh yi yo za zh zu`));

// What authors write by mistake: the language's name, or its country's code.
const SLIPS: ReadonlyMap<string, string> = new Map(Object.entries({
  english: "en",
  french: "fr",
  german: "de",
  spanish: "es",
  japanese: "ja",
  chinese: "zh",
  us: "en",
  gb: "en",
  jp: "ja",
  cn: "zh",
  cz: "cs",
  dk: "da",
  gr: "el",
  ua: "uk",
}));

/** Whether `tag` starts with a language. Any three letters pass: ISO 639-3 uses thousands. */
export function isLanguage(tag: string): boolean {
  const primary = tag.trim().toLowerCase().split("-", 1)[0]!;
  return TWO_LETTER_CODES.has(primary) || /^[a-z]{3}$/.test(primary);
}

/** The language tag that `written` was meant to be, if that is plain. */
export function intendedLanguage(written: string): string | undefined {
  const tag = /^[\w-]{2,35}/.exec(written.trim())?.[0].replaceAll("_", "-") ?? "";
  return isLanguage(tag) ? tag : SLIPS.get(tag.toLowerCase());
}
