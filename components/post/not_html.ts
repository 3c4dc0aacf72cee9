const TAG = /<(?:[a-z][a-z0-9-]*(?:\s[^<>]*)?\/?>|\/[a-z]|!doctype\s)/i;
const ADDRESS = /^<?(?:view-source:)?(?:[a-z][a-z0-9+.-]*:\/\/|[\w-]+(?:\.[\w-]+)+(?:[:/?#]|>?$))/i;
const HOW =
  "Open the page in a browser, right-click it, choose View page source, and paste all of that here.";

/** What to paste instead, if `pasted` is plainly not HTML. */
export function notHtml(pasted: string): string | undefined {
  const text = pasted.trim();
  if (isJson(text)) return `That is JSON, not a page. ${HOW}`;
  if (TAG.test(text)) return undefined;
  return ADDRESS.test(text.slice(0, 2000))
    ? `That is a page's address, and the hall fetches nothing. ${HOW}`
    : `That has no HTML tags, so there is nothing to audit. ${HOW}`;
}

function isJson(text: string): boolean {
  try {
    return typeof JSON.parse(text) === "object";
  } catch {
    return false;
  }
}
