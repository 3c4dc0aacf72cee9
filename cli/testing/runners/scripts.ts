import { posix } from "node:path";
import { parse as parseJsonc } from "jsonc-parser";
import type { SourceTree } from "./test_runner.ts";

/** Shell text of the tree's that a command runs. */
export interface Script {
  readonly text: string;
  /** Where it runs, if a flag such as `make -C` says. */
  readonly folder?: string;
  /** For a package's script, which can stand in the command's place: the arguments that it gets. */
  readonly argumentsFrom?: number;
}

/** The script that `words` run from `folder`: a package's, a Deno task, a make target or a file. */
export function scriptOf(
  words: readonly string[],
  folder: string,
  tree: SourceTree,
): Script | undefined {
  const read = (path: string): string | undefined => tree.text(posix.join(folder, path));
  const [program = ""] = words;
  const flag = words.findIndex((word) => /^(-C|--prefix|--dir|--cwd)$/.test(word));
  if (/^(npm|pnpm|yarn|make)$/.test(program) && flag > 0 && !words.slice(0, flag).includes("--")) {
    const inner = posix.join(folder, words[flag + 1] ?? ".");
    const script = scriptOf(words.toSpliced(flag, 2), inner, tree);
    return script && { text: script.text, folder: inner };
  }
  if (/^(npm|pnpm|yarn|deno)$/.test(program) || (program === "node" && words[1] === "--run")) {
    return packageScript(words, read);
  }
  if (program === "make") return recipes(words, read("Makefile") ?? read("makefile") ?? "");
  const file = /^(ba)?sh$/.test(program) ? words.slice(1).find(isOperand) : program;
  const text = file !== undefined && /\/|\.sh$/.test(file) ? read(file) : undefined;
  const isShell = text !== undefined && (file !== program || /^#!.*\b(ba)?sh\b/.test(text));
  return isShell ? { text } : undefined;
}

function isOperand(word: string): boolean {
  return !word.startsWith("-");
}

function packageScript(
  words: readonly string[],
  read: (path: string) => string | undefined,
): Script | undefined {
  const isDeno = words[0] === "deno";
  if (isDeno && words[1] !== "task") return undefined;
  const at = words.findIndex((word, index) =>
    index > 0 && isOperand(word) && !/^(run|run-script|task)$/.test(word)
  );
  const name = words[at] === "t" && !isDeno ? "test" : words[at] ?? "";
  const scripts = {
    ...parseJsonc(read("package.json") ?? "")?.scripts,
    ...(isDeno ? parseJsonc(read("deno.json") ?? read("deno.jsonc") ?? "")?.tasks : {}),
  };
  const main: unknown = scripts[name]?.command ?? scripts[name];
  if (typeof main !== "string") return undefined;
  const before: unknown = scripts[`pre${name}`];
  const first = typeof before === "string" && !isDeno ? `(${before}) && ` : "";
  // In a task `**` crosses folders, which in sh it does not. Deno can expand it by itself.
  const text = (isDeno && main.includes("**") ? "set -f; " : first) + main;
  const dashes = words.indexOf("--", at);
  // npm keeps the flags before `--` for itself, and one such as `--workspaces` changes what runs.
  const own = words.slice(0, words[0] !== "npm" ? at : dashes < 0 ? undefined : dashes);
  const isPlain = own.every((word) => isOperand(word) || /^(-s|-q|--silent|--run)$/.test(word));
  if (!isPlain || scripts[name]?.dependencies !== undefined) return { text };
  const isSilent = words[0] === "npm" && !own.slice(at).every(isOperand);
  return { text, argumentsFrom: dashes >= 0 ? dashes + 1 : isSilent ? words.length : at + 1 };
}

/** The recipes of the targets that `words` name and of what those need, with variables put in. */
function recipes(words: readonly string[], makefile: string): Script | undefined {
  const source = makefile.replace(/\r/g, "").replace(/\\\n/g, " ");
  const variables = new Map(
    [...source.matchAll(/^(\w+)[ \t]*[:?]?=[ \t]*(.*)$/gm)].map((match) => [match[1], match[2]]),
  );
  const rules = new Map(
    [...source.matchAll(/^(\w[\w./-]*)[ \t]*:(?!=)(.*)((?:\n\t.*)*)/gm)]
      .map(([, target, needs, recipe]) => [target!, { needs: needs!, recipe: recipe! }]),
  );
  const named = words.slice(1).filter((word) => rules.has(word));
  const targets = new Set(named.length > 0 ? named : [...rules.keys()].slice(0, 1));
  let text = "";
  for (const target of targets) {
    const { needs = "", recipe = "" } = rules.get(target) ?? {};
    for (const need of needs.split("#")[0]!.split(/\s+/)) targets.add(need);
    text += recipe.replace(/^\t[@+-]*/gm, "");
  }
  text = text.replace(/\$[({](\w+)[)}]/g, (_, name) => variables.get(name) ?? name.toLowerCase());
  return text === "" ? undefined : { text };
}
