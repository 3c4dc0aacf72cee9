import { phrase } from "../phrase.ts";

// Words that tell how a thing is built, and nothing of what it is.
const NOISE =
  /^(img|image|images|photo|pic|dsc|icon|btn|button|fa|js|txt|input|field|index|default|embed)$/;

/** Words made of an identifier: `billingPost_code` gives "Billing post code". */
export function draftFromIdentifier(identifier: string | undefined): string | undefined {
  const words = phrase(identifier ?? "").replace(/([a-z])([A-Z])/g, "$1 $2").toLowerCase()
    .split(/[^\p{L}\p{N}]+/u)
    .filter((word) => word.length > 1 && !/\d/.test(word) && !NOISE.test(word));
  const text = words.join(" ");
  return text.length < 3 ? undefined : text.replace(/^./u, (first) => first.toUpperCase());
}

/** Words made of an address: its fragment, else its last telling folder or file, else its host. */
export function draftFromAddress(address: string | undefined): string | undefined {
  // The base only lets a relative address parse. Nothing is fetched.
  const url = address === undefined ? null : URL.parse(address, "file:///");
  if (url === null) return undefined;
  const path = unescapePath(url.pathname);
  if (url.protocol === "mailto:") return phrase(`Email ${path}`);
  if (url.protocol === "tel:") return phrase(`Call ${path}`);
  if (!/^(https?|file):$/.test(url.protocol)) return undefined;
  if (address === "/") return "Home";
  const last = path.replace(/\.\w{2,5}$/, "").split("/").findLast((part) =>
    part && part !== "index"
  );
  return draftFromIdentifier(unescapePath(url.hash)) ?? draftFromIdentifier(last) ??
    (phrase(url.hostname) || undefined);
}

function unescapePath(path: string): string {
  try {
    return decodeURIComponent(path);
  } catch {
    // Older pages escape bytes of other encodings, which spell no words here.
    return path.replace(/%[\da-f]{2}/gi, " ");
  }
}
