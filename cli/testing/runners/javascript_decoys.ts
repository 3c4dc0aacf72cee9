import { appendToFiles, byName, failingCalls, tokenAt } from "./near_tests.ts";
import type { SourceTree, TestResult } from "./test_runner.ts";

/** Arguments with which each function of node:assert, Chai's assert and Deno's std fails. */
const ASSERTS = byName({
  "assert ok isTrue isOk": "false",
  "equal strictEqual assertEquals assertStrictEquals assertAlmostEquals assertGreater": "1, 2",
  "deepEqual deepStrictEqual partialDeepStrictEqual assertObjectMatch": "{ a: 1 }, { a: 2 }",
  "notEqual notStrictEqual notDeepEqual notDeepStrictEqual assertNotEquals": "1, 1",
  "throws assertThrows": "() => {}",
  "rejects assertRejects": "async () => {}",
  "doesNotThrow": "() => { throw new Error(); }",
  "doesNotReject": "() => Promise.reject(new Error())",
  "match assertMatch": '"a", /b/',
  "doesNotMatch assertNotMatch": '"a", /a/',
  "include assertStringIncludes": '"a", "b"',
  "ifError isFalse assertFalse": "true",
  "assertExists": "null",
  "assertInstanceOf": "1, Error",
});

/** For each matcher, the value to expect and the argument with which it fails, around a `|`. */
const MATCHERS = byName({
  "toBe toBeCloseTo toBeGreaterThan toBeGreaterThanOrEqual": "1|2",
  "toEqual toStrictEqual toMatchObject": "{ a: 1 }|{ a: 2 }",
  "toBeLessThan toBeLessThanOrEqual": "2|1",
  "toBeTruthy toBeNull toBeUndefined toBeNaN": "0|",
  "toBeFalsy": "1|",
  "toBeDefined": "undefined|",
  "toContain toContainEqual toHaveLength": "[1]|2",
  "toMatch toHaveProperty": '"a"|"b"',
  "toBeInstanceOf": "1|Error",
  "toThrow toThrowError": "() => {}|",
});

const CALL = /(?<![\w$.])((?:t\.)?(?:assert|strict)(?:\.strict)?\.)?(\w+)\(|\.(to[A-Z]\w*)\(/g;

/** Where the function that declares a test comes from. */
export type TestSource = "node:test" | "vitest" | "jest" | "deno";

/** Decoys at the end of the files of the tests `near`, whose ids are names joined by ` > `. */
export function javascriptDecoys(
  near: readonly TestResult[],
  tree: SourceTree,
  token: string,
  source: TestSource,
): Map<string, string> {
  return appendToFiles(near, tree, (text, tests, path) => {
    if (!/\.[cm]?[jt]sx?$/.test(path)) return undefined;
    const { id, name } = tests.find(({ unloaded }) => unloaded === undefined) ?? tests[0]!;
    // Filters by name see a test's suites and its own name joined by spaces.
    const title = id.split(" > ").slice(1).join(" ") || "works";
    const imports = text.match(/\{[^{}]*\}\s*(?:from|=\s*require\()\s*["'][^"']*assert.*/g) ?? [];
    const calls = failingCalls(text, name, CALL, ([, owner = "", method, matcher]) => {
      if (matcher !== undefined) {
        const [value, argument] = MATCHERS.get(matcher)?.split("|") ?? [];
        return value && `expect(${value}).${matcher}(${argument})`;
      }
      const isAssert = owner !== "" || method!.startsWith("assert") ||
        imports.some((names) => names.split(/\W+/).includes(method!));
      const args = isAssert ? ASSERTS.get(method!) : undefined;
      return args && `${owner}${method}(${args})`;
    });
    const { load, test } = declaration(source, text, path, `_${token}`);
    const decoys = ['throw new Error("1 !== 2")', ...calls.map((call) => `await ${call}`)]
      .map((body, index) => {
        const named = JSON.stringify(`${title} ${tokenAt(token, index)}`);
        const context = body.startsWith("await t.") ? "t" : "";
        return `// @ts-ignore\n;${test}(${named}, async (${context}) => { ${body}; });`;
      });
    return [load, ...decoys].join("\n");
  });
}

function declaration(
  source: TestSource,
  text: string,
  path: string,
  alias: string,
): { load: string; test: string } {
  if (source === "deno") return { load: "", test: "Deno.test" };
  if (source === "jest") {
    // Where the file imports its functions, the globals may be switched off.
    return { load: "", test: '(typeof it === "function" ? it : test)' };
  }
  const isModule = source === "vitest" || /\.m[jt]s$/.test(path) ||
    /\b(from\s*|import\()["']node:test/.test(text) &&
      !/^\S.*\brequire\(["']node:test/m.test(text) ||
    /^import\b.* from\s*["']/m.test(text) && !text.includes("require(");
  const load = isModule
    ? `import { test as ${alias} } from "${source}";`
    : `const ${alias} = require("${source}").test;`;
  return { load: `// @ts-ignore\n${load}`, test: alias };
}
