// `URL` is no use here: it will not resolve against a URN, and runtimes differ on unusual schemes.
const PARTS = /^([A-Za-z][A-Za-z0-9+.-]*:)?(\/\/[^/?]*)?([^?]*)([^]*)$/;

/** Resolves `reference` against `base` as RFC 3986 does. Neither may have a fragment. */
export function resolveUri(reference: string, base: string): string {
  if (reference === "") return base;
  const [, scheme, authority, path = "", query = ""] = PARTS.exec(reference)!;
  const [, baseScheme = "", baseAuthority = "", basePath = ""] = PARTS.exec(base)!;
  if (scheme !== undefined || authority !== undefined) {
    return (scheme ?? baseScheme) + (authority ?? "") + withoutDots(path) + query;
  }
  const folder = basePath.slice(0, basePath.lastIndexOf("/") + 1) || (baseAuthority && "/");
  const merged = path === "" ? basePath : path.startsWith("/") ? path : folder + path;
  return baseScheme + baseAuthority + withoutDots(merged) + query;
}

function withoutDots(path: string): string {
  const kept: string[] = [];
  const segments = path.split("/");
  for (const [index, segment] of segments.entries()) {
    if (segment === ".." && (kept.length > 1 || kept[0] !== "")) kept.pop();
    if (segment !== "." && segment !== "..") kept.push(segment);
    else if (index === segments.length - 1) kept.push("");
  }
  return kept.join("/");
}
