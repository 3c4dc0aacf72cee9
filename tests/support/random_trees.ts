// Random histories of a tree on disk, for holding the patch rule to real tools.
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { fromByteString, toByteString } from "../../protocol/rules/patch/lines.ts";

interface File {
  readonly text: string;
  readonly executable: boolean;
  readonly link?: true;
}
export type Tree = ReadonlyMap<string, File>;

const PATHS = [
  "a",
  "b/a",
  "main.c",
  "src/deep/x.ts",
  "two words.txt",
  "x b/y b/z",
  'say "hi"',
  "día/文.md",
  "-dash",
  "__proto__",
];
// Lines that look like a diff's own, bytes that are not UTF-8, and both kinds of line end.
const LINES = [
  "a\n",
  "\n",
  "a\r\n",
  "\r\n",
  "-- x\n",
  "++ x\n",
  "- \n",
  "@@ -1 +1 @@\n",
  "\\ x\n",
  "caf\xe9\n",
  "x\ry\n",
];

const line = fc.oneof(fc.constantFrom(...LINES), fc.nat(99).map((number) => `line ${number}\n`));
const step = fc.record({
  action: fc.constantFrom(
    "write",
    "write",
    "edit",
    "edit",
    "edit",
    "rename",
    "copy",
    "delete",
    "chmod",
  ),
  path: fc.constantFrom(...PATHS),
  source: fc.nat(),
  at: fc.nat(30),
  cut: fc.nat(3),
  lines: fc.array(line, { maxLength: 25, size: "max" }),
  ending: fc.constantFrom("", "", "no newline"),
});
type Step = typeof step extends fc.Arbitrary<infer Value> ? Value : never;

/** Some files are written as links, or with binary content that is long enough for a delta. */
function wholeFile({ lines, ending, source, at }: Step): File {
  const text = lines.join("") + ending;
  if (source % 4 === 0) return { text: `target ${at}`, executable: false, link: true };
  const noise = Array.from({ length: 150 }, (_, index) => `${index ** 3 * (at + 1) % 9973}\0`);
  return { text: source % 4 === 1 ? `${noise.join("")}\n${text}` : text, executable: false };
}

function advance(before: Tree, steps: readonly Step[], anyKind: boolean): Tree {
  const tree = new Map(before);
  for (const step of steps) {
    const { action, path, source, at, cut, lines, ending } = step;
    const [from, file] = [...tree][source % tree.size] ?? [];
    if (action === "write" || from === undefined || file === undefined) {
      tree.set(
        path,
        anyKind ? wholeFile(step) : { text: lines.join("") + ending, executable: false },
      );
    } else if (file.link && (action === "edit" || action === "chmod")) {
      tree.set(from, { ...file, text: `other ${at}` });
    } else if (action === "edit") {
      const edited = file.text.split(/(?<=\n)/).toSpliced(at, cut, ...lines.slice(0, 2));
      tree.set(from, { ...file, text: edited.join("") + ending });
    } else if (action === "chmod") {
      tree.set(from, { ...file, executable: !file.executable });
    } else {
      if (action !== "copy") tree.delete(from);
      if (action !== "delete") tree.set(path, file);
    }
  }
  return tree;
}

/** A first tree, and the trees that follow it. */
const history = (anyKind: boolean): fc.Arbitrary<Tree[]> =>
  fc.array(fc.array(step, { minLength: 3, maxLength: 8 }), {
    minLength: 3,
    maxLength: 3,
  })
    .map((commits) =>
      commits.map((_, index) =>
        commits.slice(0, index + 1).reduce<Tree>(
          (tree, steps) => advance(tree, steps, anyKind),
          new Map(),
        )
      )
    );

export function lay(folder: string, tree: Tree): void {
  Deno.mkdirSync(folder);
  for (const [path, { text, executable, link }] of tree) {
    Deno.mkdirSync(`${folder}/${path}`.replace(/\/[^/]*$/, ""), { recursive: true });
    if (link) {
      Deno.symlinkSync(text, `${folder}/${path}`);
      continue;
    }
    Deno.writeFileSync(`${folder}/${path}`, fromByteString(text), {
      mode: executable ? 0o755 : 0o644,
    });
  }
}

export function run(cwd: string, command: string, args: string[], zone = "UTC"): Uint8Array {
  const env = { GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1", LC_ALL: "C", TZ: zone };
  const { code, stdout, stderr } = new Deno.Command(command, {
    cwd,
    args,
    clearEnv: true,
    env: { ...env, PATH: Deno.env.get("PATH") ?? "" },
  }).outputSync();
  assert.ok(code <= (command === "diff" ? 1 : 0), toByteString(stderr));
  return stdout;
}

export function toolTest(
  name: string,
  numRuns: number,
  test: (root: string, trees: Tree[]) => Promise<void>,
  { anyKind = false } = {},
): void {
  Deno.test({ name, ignore: Deno.build.os === "windows" }, () =>
    fc.assert(
      fc.asyncProperty(history(anyKind), async (trees) => {
        const root = Deno.makeTempDirSync();
        try {
          trees.forEach((tree, index) => lay(`${root}/${index}`, tree));
          await test(root, trees);
        } finally {
          Deno.removeSync(root, { recursive: true });
        }
      }),
      { seed: 20261225, numRuns, endOnFailure: true },
    ));
}
