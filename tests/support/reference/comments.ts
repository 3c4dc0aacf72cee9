import { ROOT } from "../sources.ts";

/** The doc comment above the entry `name` of a list or an object in `file`, on one line. */
export function commentOn(file, name) {
  const entry = new RegExp(`/\\*\\*((?:(?!\\*/)[^])*)\\*/\\s*"?${name}["':]`);
  const [, comment] = entry.exec(Deno.readTextFileSync(ROOT + file)) ?? [];
  if (!comment) throw new Error(`Cannot describe ${name}: it has no comment in ${file}`);
  return comment.replace(/\s*\n\s*\*?\s*/g, " ").trim();
}
