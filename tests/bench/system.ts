import { readFolder } from "../../cli/files/read_folder.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { hasBubblewrap } from "../support/sandbox.ts";
import { diffFolder, diffInside } from "../../cli/files/write_patch.ts";
import { writeFolder } from "../../cli/files/write_folder.ts";
import { runCommand } from "../../cli/sandbox/run.ts";
import { chooseSandbox } from "../../cli/sandbox/sandbox.ts";
import { scratch } from "../../cli/files/test_scratch.ts";

const LIMITS = { maxFiles: 20_000, maxFileBytes: 2 ** 24, maxBytes: 2 ** 26 };
const FEW = { n: 3, warmup: 0 };
const files = Array.from({ length: 10_000 }, (_, index) => ({
  path: `src/${index % 500}/${index}.ts`,
  bytes: utf8(`export const value = ${index};\n`.repeat(80)),
}));

const ON_A_TREE: Record<string, (root: string) => Promise<unknown>> = {
  "write 10,000 files": (root) => writeFolder(`${root}/copy`, files),
  "read 10,000 files": (root) => readFolder(`${root}/tree`, LIMITS),
  "diff 10,000 files": (root) =>
    diffInside(root, "tree", { files: files.slice(100) }, { ...LIMITS, version: 2 }),
};

const moved = (path: (index: number) => string): typeof files =>
  files.map(({ bytes }, index) => ({ path: path(index), bytes: bytes.subarray(1) }));
const MOVES = {
  "move and edit 10,000 files": moved((index) => `lib/${index}.ts`),
  "rename and edit 10,000 files, past the budget": moved((index) => `lib/new_${index}.ts`),
};

for (const [name, after] of Object.entries(MOVES)) {
  Deno.bench(name, FEW, () => void diffFolder(files, after, 2));
}

for (const [name, action] of Object.entries(ON_A_TREE)) {
  Deno.bench(name, FEW, async (timer) => {
    await using dir = scratch({ "tree/.gitignore": "*.log\nnode_modules/\n/dist\n" });
    await writeFolder(dir.at("tree"), files);
    timer.start();
    await action(dir.root);
    timer.end();
  });
}

Deno.bench("run `true` under bubblewrap", { ignore: !hasBubblewrap }, async (timer) => {
  await using dir = scratch();
  const sandbox = await chooseSandbox({ sandbox: true, secrets: [] });
  timer.start();
  await runCommand(sandbox, { command: "true", folder: dir.root, network: false });
  timer.end();
});

Deno.bench("the same, with --net and --secret", { ignore: !hasBubblewrap }, async (timer) => {
  await using dir = scratch();
  const preset = { net: ["model.test"], secrets: { KEY: "a made-up key" } };
  const sandbox = await chooseSandbox({ sandbox: true, secrets: [], preset });
  timer.start();
  await runCommand(sandbox, { command: "true", folder: dir.root, network: true });
  timer.end();
});
