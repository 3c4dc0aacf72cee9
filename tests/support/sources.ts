import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../../", import.meta.url));
const FOLDERS = [
  "protocol",
  "actors",
  "client",
  "routes",
  "islands",
  "components",
  "web",
  "cli",
  "settings",
  "packaging",
];

/** The product's source files, from the project's root, without tests and what only they use. */
export function sourceFiles(): string[] {
  const walk = (folder: string): string[] =>
    [...Deno.readDirSync(ROOT + folder)].flatMap(({ name, isDirectory }) => {
      if (isDirectory) return walk(`${folder}/${name}`);
      return /\.tsx?$/.test(name) && !/^test_|_test\.tsx?$/.test(name) ? [`${folder}/${name}`] : [];
    });
  return ["main.ts", ...FOLDERS.flatMap(walk)];
}
