import assert from "node:assert/strict";
import { posix } from "node:path";
import { ROOT, sourceFiles } from "../support/sources.ts";

const [LAYOUT, TARBALL] = ["packaging/layout.ts", "packaging/tarball.ts"];

/** What each folder may import besides itself and `protocol/`. The first match decides. */
const MAY_IMPORT = [
  ["actors/reference/", ["actors/", "client/", LAYOUT]],
  ["actors/", ["actors/", LAYOUT]],
  ["protocol/", []],
  ["settings/", []],
  ["client/", []],
  ["components/", ["web/live_regions.ts"]],
  ["web/", [LAYOUT]],
  ["islands/", ["client/", "components/"]],
  ["routes/", ["actors/hall.ts", "client/", "islands/", "components/", "web/", LAYOUT, TARBALL]],
  ["main.ts", ["actors/", "routes/", "settings/", "web/"]],
  ["cli/", ["client/", "settings/", LAYOUT, "package.json"]],
  [LAYOUT, []],
  [TARBALL, [LAYOUT, "package.json"]],
  ["packaging/deploy/", ["main.ts"]],
  ["packaging/", [
    "cli/main.ts",
    "cli/stop_with_launcher.ts",
    "routes/",
    "web/",
    "deno.json",
    "package.json",
  ]],
];

function importsOf(file, text) {
  const statements =
    /^(?:import|export)\s(?:[^;"]*?\sfrom\s)?"([^"]+)"(?: with \{[^}]*\})?;|\b((?:typeof )?import)\(\s*"([^"]+)"/gm;
  return [...text.matchAll(statements)].map(([, fixed, lazy, loaded]) => {
    const specifier = fixed ?? loaded;
    const isLocal = /^[./]/.test(specifier);
    return {
      target: isLocal ? posix.join(posix.dirname(file), specifier) : specifier,
      isLocal,
      lazy: Boolean(lazy),
      isTypeof: lazy === "typeof import",
    };
  });
}

function breaches(file, text) {
  const [folder, allowed] = MAY_IMPORT.find(([folder]) => file.startsWith(folder));
  const anyRuntime = /^(protocol|client|components|islands)\//.test(file);
  const found = importsOf(file, text).filter(({ target, isLocal, lazy, isTypeof }) => {
    if (isTypeof) return false;
    if (!isLocal) {
      return /^(jsr|https?|npm):/.test(target) || (anyRuntime && target.startsWith("node:"));
    }
    if (folder === "cli/" && target === "main.ts") return !lazy;
    return ![folder, "protocol/", ...allowed].some((prefix) => target.startsWith(prefix));
  }).map(({ target }) => `${file} imports ${target}`);

  const code = text.replace(/\/\*[^]*?\*\/|^\s*\/\/.*$/gm, "");
  const impure = file.startsWith("protocol/")
    ? /\bDeno\.|\bDate\.now\(|\bnew Date\(\)|\bperformance\.now|\bMath\.random|getRandomValues|randomUUID|\bfetch\(|\bsetTimeout\(/
    : /\bDeno\./;
  const used = anyRuntime && impure.exec(code);
  return used ? [...found, `${file} uses ${used[0]}`] : found;
}

/** Each circle of imports, as the path that closes it. Types and lazy imports count too. */
function circles(texts) {
  const found = [];
  const visited = new Set();
  const visit = (file, path) => {
    if (path.includes(file)) found.push([...path.slice(path.indexOf(file)), file].join(" > "));
    if (visited.has(file) || !texts.has(file)) return;
    visited.add(file);
    for (const { target } of importsOf(file, texts.get(file))) visit(target, [...path, file]);
  };
  for (const file of texts.keys()) visit(file, []);
  return found;
}

Deno.test("every source file keeps to the import table, and the protocol is pure", () => {
  const files = sourceFiles();
  assert.ok(files.length > 100);
  assert.deepEqual(files.flatMap((file) => breaches(file, Deno.readTextFileSync(ROOT + file))), []);
});

Deno.test("the import check sees each kind of breach", () => {
  for (
    const [file, text] of [
      ["protocol/a.ts", 'import { x } from "../client/x.ts";'],
      ["protocol/a.ts", 'import {\n  x,\n} from "node:fs";'],
      ["protocol/a.ts", "const now = Date.now();"],
      ["client/a.ts", "await Deno.readFile(path);"],
      ["actors/a.ts", 'export { x } from "../client/x.ts";'],
      ["routes/a.ts", 'import type { X } from "../actors/mission/board.ts";'],
      ["cli/a.ts", 'import { createHall } from "../main.ts";'],
      ["cli/a.ts", 'await import("../actors/hall.ts");'],
      ["routes/a.ts", 'import "../packaging/build.ts";'],
      ["web/a.ts", 'import "jsr:@std/path";'],
    ]
  ) assert.equal(breaches(file, text).length, 1, text);
  assert.deepEqual(breaches("cli/a.ts", 'await import("../main.ts");'), []);
});

Deno.test("no source file imports itself by way of others", () => {
  const texts = new Map(sourceFiles().map((file) => [file, Deno.readTextFileSync(ROOT + file)]));
  assert.deepEqual(circles(texts), []);
});

Deno.test("the circle check sees a circle closed by any kind of import, and none in a diamond", () => {
  const closedBy = (text) =>
    circles(
      new Map([
        ["x/a.ts", 'import { b } from "./b.ts";\nimport { c } from "../y/c.ts";'],
        ["x/b.ts", 'import { c } from "../y/c.ts";'],
        ["y/c.ts", text],
      ]),
    );
  for (
    const text of [
      'import { a } from "../x/a.ts";',
      'import type { A } from "../x/a.ts";',
      'import {\n  type A,\n} from "../x/a.ts";',
      'export type { A } from "../x/a.ts";',
      'export * from "../x/a.ts";',
      'import "../x/a.ts";',
      'await import("../x/a.ts");',
      'type A = typeof import("../x/a.ts");',
    ]
  ) assert.deepEqual(closedBy(text), ["x/a.ts > x/b.ts > y/c.ts > x/a.ts"], text);
  assert.deepEqual(closedBy('import * as z from "zod";'), []);
});
