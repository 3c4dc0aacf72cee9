import { PathPolicy } from "../../protocol/rules/patch/glob.ts";
import type { TestsRule } from "../../protocol/rules/tests/rule.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import type { Content } from "../files/write_folder.ts";
import { onlyAdds } from "./only_adds.ts";
import type { ProtectedPaths } from "./protected_paths.ts";
import { namedByScore } from "./scoring.ts";
import { type Changes, type TestTree, textOf } from "./tree.ts";

/** A helper's changes, by what they are to the tests. */
export interface SortedWork {
  /** The work without the helper's own tests. */
  readonly code: Changes;
  /** Those tests without the rest, and with what `mayChange` allows. */
  readonly tests: Changes;
  /** Files of existing tests that were added to. */
  readonly extended: readonly string[];
  /** Protected paths that `mayChange` allows to change. */
  readonly permitted: readonly string[];
  readonly forbidden: readonly { readonly path: string; readonly why: string }[];
}

const RUST_TESTS = /^#\[cfg\(test\)\]\s*(#\[.*\s*)*(pub(\(\w+\))? )?mod /m;

/**
 * Tests may be added, in new files or to existing ones. Nothing rests on those additions being
 * honest: the work is also judged with every test file as it was.
 */
export function sortWork(
  changes: Changes,
  tree: TestTree,
  paths: ProtectedPaths,
  rule: TestsRule,
): SortedWork {
  const protect = new PathPolicy({ deny: rule.protect });
  const mayChange = new PathPolicy({ allow: rule.mayChange ?? [] });
  const scored = namedByScore(rule.score, tree);
  const [code, tests] = [new Map<string, Content | null>(), new Map<string, Content | null>()];
  const [extended, permitted]: [string[], string[]] = [[], []];
  const forbidden: { path: string; why: string }[] = [];

  for (const [whole, content] of changes) {
    const path = tree.inside(whole) ?? whole;
    const before = tree.files.get(whole);
    const [old, text] = [textOf(before), textOf(content)];
    const isTest = paths.isTest(path);
    const [own, inline] = isTest ? ["", old] : splitInline(path, old);
    const [ownNow, inlineNow] = isTest ? ["", text] : splitInline(path, text);
    const isAddition = !before ||
      (inline !== undefined && inlineNow !== undefined && onlyAdds(inline, inlineNow));

    const why = protect.rule(path).kind !== "allowed"
      ? "is protected by the rule"
      : scored.has(path)
      ? "is named by the score command"
      : paths.asSetting(path) ??
        (isAddition || !(isTest || inline)
          ? undefined
          : `holds existing tests, which ${content ? "may only be added to" : "must stay"}`);
    if (why && mayChange.rule(path).kind !== "allowed") forbidden.push({ path, why });
    else if (why || (isTest && mayChange.rule(path).kind === "allowed")) {
      if (why) permitted.push(path);
      code.set(whole, content);
      tests.set(whole, content);
    } else if (isTest) {
      tests.set(whole, content);
      if (before) extended.push(path);
    } else if (content && inlineNow && inlineNow !== inline) {
      const withText = (text: string): Content => ({ ...content, bytes: utf8(text) });
      code.set(whole, withText(`${ownNow}${inline || ""}`));
      if (before) tests.set(whole, withText(`${own}\n${inlineNow}`));
      if (inline) extended.push(path);
    } else code.set(whole, content);
  }
  return { code, tests, extended, permitted, forbidden };
}

/** `changes` to the code, with `tests` beside them, or at the end of the same file. */
export function withTests(changes: Changes, tests: Changes): Changes {
  const both = new Map([...tests, ...changes]);
  for (const [path, content] of changes) {
    const [, inline] = splitInline(path, textOf(tests.get(path)));
    const [code] = splitInline(path, textOf(content));
    if (content && inline) both.set(path, { ...content, bytes: utf8(`${code}\n${inline}`) });
  }
  return both;
}

/** A source file's code, and then the tests that stand at its end, as Rust has them. */
export function splitInline(path: string, text: string | undefined): [code: string, tests: string] {
  if (text === undefined) return ["", ""];
  const at = path.endsWith(".rs") ? text.search(RUST_TESTS) : -1;
  // Only a module that closes the file is taken for tests, so that code after one stays code.
  const isLast = at >= 0 &&
    text.slice(at).trimEnd().search(/^\}/m) === text.slice(at).trimEnd().length - 1;
  return isLast ? [text.slice(0, at), text.slice(at)] : [text, ""];
}
