/** The folder of a route's file, with its closing slash, or "" at the top. */
export function folderOf(file: string): string {
  return file.slice(0, file.lastIndexOf("/") + 1);
}

/** A file's path without its extension, such as `api/_middleware`. */
export function stemOf(file: string): string {
  return file.replace(/\.tsx?$/, "");
}

/** Whether a file is `_app`, `_layout`, `_error` or `_middleware`, which have no address of their own. */
export function isSpecial(file: string): boolean {
  return file.startsWith("_", folderOf(file).length);
}

/** The router's patterns for a file. A `[...rest]` may match nothing, which takes a second one. */
export function patternsOf(file: string): string[] {
  const segments = stemOf(file).split("/");
  if (segments.at(-1) === "index") segments.pop();
  const path = segments.map((segment) => segment.replace(/^\[(\w+)\]$/, ":$1"));
  const rest = restOf(file);
  if (rest === undefined) return [`/${path.join("/")}`];
  path.pop();
  return [`/${path.join("/")}`, `/${[...path, `:${rest}{.+}`].join("/")}`];
}

/** The name of a file's `[...rest]`, if it has one. */
export function restOf(file: string): string | undefined {
  return /\[\.\.\.(\w+)\]\.tsx?$/.exec(file)?.[1];
}

/** Orders files so that, segment by segment, a fixed name wins over `[name]`, and that over a rest. */
export function byPrecedence(a: string, b: string): number {
  const [left, right] = [looseness(a), looseness(b)];
  return left < right ? -1 : left > right ? 1 : 0;
}

function looseness(file: string): string {
  return file.split("/").map((name) => name.startsWith("[...") ? 2 : name.startsWith("[") ? 1 : 0)
    .join("");
}
