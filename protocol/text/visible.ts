// Joiners, marks of direction, selectors and the soft hyphen shape emoji and many scripts, two at
// a time at most. A longer run of them can carry a message.
const SHAPING = /^[\u00ad\u061c\u180b-\u180f\u200b-\u200f\ufe00-\ufe0f\u{e0100}-\u{e01ef}]{1,2}$/u;
const UNSEEN = /(?:[^\P{Cc}\t\n]|[\p{Default_Ignorable_Code_Point}\u2028\u2029])+/gu;
/** The tags that make a black flag England's, Scotland's or Wales's. */
const FLAG = /^\u{e0067}\u{e0062}[\u{e0061}-\u{e007a}]{3}\u{e007f}$/u;

/**
 * `text` with each character that a screen would obey or hide written out, as `<U+001B>`. A model
 * reads all of a text, so the person who answers for it must see all of it too.
 */
export function visibleText(text: string): string {
  return text.replaceAll("\r\n", "\n").replace(UNSEEN, (run, at: number, whole: string) => {
    const isFlag = FLAG.test(run) && whole.endsWith("\u{1f3f4}", at);
    return isFlag || SHAPING.test(run) ? run : [...run].map(spelledOut).join("");
  });
}

function spelledOut(character: string): string {
  return `<U+${character.codePointAt(0)!.toString(16).toUpperCase().padStart(4, "0")}>`;
}
