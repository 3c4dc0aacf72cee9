import { diffFolder } from "../../cli/files/write_patch.ts";
import { chooseSandbox } from "../../cli/sandbox/sandbox.ts";
import { checkBaseline } from "../../cli/work/baseline_check.ts";
import { LocalRunner } from "../../cli/work/runner.ts";
import { localRunner } from "../../cli/commands/runner_flags.ts";
import { prepare } from "../../client/hire/prepare.ts";
import { shownBy } from "../../protocol/mission/shown.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { digestOf } from "../../protocol/trust/digest.ts";

const filesOf = (texts) =>
  Object.entries(texts).flatMap(([path, text]) =>
    text === null
      ? []
      : [{ path, bytes: typeof text === "string" ? utf8(text) : text, executable: false }]
  );

/** `tree` with `edits` made. Each is a new text, `null`, or a function of the old. */
export function edited(tree, edits = {}) {
  const texts = Object.entries(edits)
    .map(([path, edit]) => [path, edit instanceof Function ? edit(tree[path]) : edit]);
  return { ...tree, ...Object.fromEntries(texts) };
}

/** The patch that makes `edits` to `tree`. */
export function patchOf(tree, edits) {
  return diffFolder(filesOf(tree), filesOf(edited(tree, edits))).patch;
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

/**
 * A real runner in the real sandbox, with no hall, for missions on the folder `app`. Missions with
 * one command share a runner, and so its workspace. For `await using`.
 */
export async function testRunner(folders, { home, ...flags } = {}) {
  const sandbox = await chooseSandbox({ sandbox: true, secrets: [], ...flags });
  const signal = new AbortController().signal;
  const lines = [];
  const report = (line) => void lines.push(line);
  const runners = new AsyncDisposableStack();
  const withheld = new Map();
  const byCommand = new Map();
  async function runnerFor(prepared) {
    const { options } = await localRunner(
      { sandbox, allowGit: [] },
      { missions: [prepared], home },
      report,
    );
    const read = (digest) => Promise.resolve(withheld.get(digest));
    return runners.use(new LocalRunner({ ...options, withheld: read }, report));
  }
  return {
    lines,
    [Symbol.asyncDispose]: () => runners.disposeAsync(),
    async mission(rule) {
      const prepared = await prepare(missionWith(rule), foldersOf(folders), { scan: "off" });
      const { posting, parcel } = prepared;
      for (const [digest, bytes] of prepared.withheld) withheld.set(digest, bytes);
      if (!byCommand.has(rule.run)) byCommand.set(rule.run, runnerFor(prepared));
      const runner = await byCommand.get(rule.run);
      return {
        runner,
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
