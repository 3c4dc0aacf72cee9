import { readFolder } from "./folder.ts";

/** The one stylesheet that a page names. */
export const STYLESHEET = "style.css";

const FOLDER = new URL("./styles/", import.meta.url);

/** These come first, so that a part's own rules win. The rest follow by name. */
const SHARED = ["base", "shell", "layout", "boxes", "forms", "tables", "agent", "keyed"]
  .map((name) => `${name}.css`);

/** Every file under `styles/` as one, which costs a page one request. */
export async function joinStyles(): Promise<string> {
  const sheets = await readFolder(FOLDER);
  const names = new Set([...SHARED, ...[...sheets.keys()].sort()]);
  return await new Blob([...names].map((name) => sheets.get(name)!)).text();
}
