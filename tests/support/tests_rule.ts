import { diffFolder } from "../../cli/files/write_patch.ts";
import { chooseSandbox } from "../../cli/sandbox/sandbox.ts";
import { checkBaseline } from "../../cli/work/baseline_check.ts";
import { localRunner } from "../../cli/commands/runner_flags.ts";
import { prepare } from "../../client/hire/prepare.ts";
import { shownBy } from "../../protocol/mission/shown.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { digestOf } from "../../protocol/trust/digest.ts";

const filesOf = (texts) =>
  Object.entries(texts).flatMap(([path, text]) =>
    text === null ? [] : [{ path, bytes: utf8(text), executable: false }]
  );

/** The patch that makes `edits` to `tree`. Each is a new text, `null`, or a function of the old. */
export function patchOf(tree, edits) {
  const edited = Object.entries(edits)
    .map(([path, edit]) => [path, edit instanceof Function ? edit(tree[path]) : edit]);
  return diffFolder(filesOf(tree), filesOf({ ...tree, ...Object.fromEntries(edited) })).patch;
}

/** Folders given as `{ name: { path: text } }`, for `prepare`. */
export const foldersOf = (folders) => ({
  open: (name) =>
    Promise.resolve({ kind: "folder", name, files: filesOf(folders[name]), skipped: [] }),
});

export const missionWith = (rule) => ({
  title: "Mend it",
  goal: "Mend it.",
  presign: true,
  inputs: ["app"],
  roles: { fixer: { skills: ["code"], outputs: { "fix.patch": [{ rule: "patch" }, rule] } } },
});

/** A real runner in the real sandbox, with no hall, for missions on the folder `app`. For `await using`. */
export async function testRunner(folders, flags = {}) {
  const sandbox = await chooseSandbox({ sandbox: true, secrets: [], ...flags });
  const signal = new AbortController().signal;
  const lines = [];
  const runners = new AsyncDisposableStack();
  return {
    lines,
    [Symbol.asyncDispose]: () => runners.disposeAsync(),
    async mission(rule) {
      const prepared = await prepare(missionWith(rule), foldersOf(folders), { scan: "off" });
      const { posting, parcel } = prepared;
      const runner = runners.use(
        await localRunner({ sandbox, allowGit: [] }, { missions: [prepared] }, (line) => {
          lines.push(line);
        }),
      );
      return {
        baseline: () =>
          checkBaseline(prepared, runner, { signal, fresh: true, kinds: ["tests", "command"] }),
        /** The verdict on `edits`: its code, its line and its reasons. Or else its obstacle. */
        async verdict(edits) {
          const bytes = edits instanceof Uint8Array ? edits : patchOf(folders.app, edits);
          const file = { digest: digestOf(bytes), size: bytes.length };
          const job = {
            posting,
            role: posting.roles[0],
            read: async (ref) => ref.digest === file.digest ? bytes : await parcel.read(ref),
            earlier: new Map(),
            delivered: new Map([["fix.patch", file]]),
          };
          const run = await runner.run(job, { output: "fix.patch", index: 1 }, signal);
          if (!run.result) return run;
          const said = run.reasons.map(({ message }) => message).join("\n");
          return { ...run, ...run.result, said, shown: shownBy({ ...rule, ...run.result }) };
        },
      };
    },
  };
}
