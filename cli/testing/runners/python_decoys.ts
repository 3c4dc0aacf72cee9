import { appendToFiles, byName, failingCalls, tokenAt } from "./near_tests.ts";
import type { SourceTree, TestResult } from "./test_runner.ts";

const MAX_RERUNS = 3;

/** Arguments with which each of unittest's asserts fails. */
const UNITTEST = byName({
  "Equal Is AlmostEqual Greater GreaterEqual": "1, 2",
  "NotEqual IsNot NotAlmostEqual": "1, 1",
  "Less LessEqual": "2, 1",
  "True IsNone": "0",
  "False": "1",
  "IsNotNone": "None",
  "In": "1, [2]",
  "NotIn": "1, [1]",
  "IsInstance": "1, str",
  "NotIsInstance": "1, int",
  "ListEqual SequenceEqual CountEqual": "[1], [2]",
  "TupleEqual": "(1,), (2,)",
  "SetEqual": "{1}, {2}",
  "DictEqual": "{1: 1}, {1: 2}",
  "MultiLineEqual Regex": "'a', 'b'",
  "NotRegex": "'a', 'a'",
  "Raises": "ValueError, int",
  "RaisesRegex": "ValueError, 'a', int",
  "Warns": "UserWarning, int",
});

const PYTEST = byName({
  raises: "with CALL(ValueError): pass",
  warns: "with CALL(UserWarning): pass",
  deprecated_call: "with CALL(): pass",
  approx: "assert 1.0 == CALL(2.0)",
  fail: "CALL('1 != 2')",
});

/** Comparisons of numbers, by the names under which they are commonly called. */
const NUMERIC =
  /\b(?:math|np|numpy)\.(?:isclose|allclose|array_equal|testing\.assert_(?:allclose|(?:array_)?(?:almost_)?equal))(?=\()/g;

// A decoy is named like a parametrized case, `test_x[token]`, so that whatever selects `test_x`,
// by `-k` or by its node id, selects the decoy too.
//
// `rerun` runs a test's body again with each comparison against a value that the test states
// replaced by a probe. It passes only if the other side holds a value that equals a new object, and
// that the test's file does not itself refer to, as it would to mock.ANY or a matcher's class.
const INSTALL = `
def _TOKEN(path, checks, rerun_name):
    import ast, functools, inspect, sys, textwrap, unittest
    module = owner = sys.modules[__name__]
    scope, marks = globals(), []
    def marks_of(holder):
        found = getattr(holder, "pytestmark", [])
        return list(found) if isinstance(found, (list, tuple)) else [found]
    def parameters(marks):
        names = [m.args[0] if m.args else m.kwargs["argnames"] for m in marks if m.name == "parametrize"]
        return [n.strip() for ns in names for n in (ns.split(",") if isinstance(ns, str) else ns) if n.strip()]
    marks += marks_of(owner)
    for part in path[:-1]:
        owner = getattr(owner, part)
        marks += [mark for base in owner.__mro__ for mark in marks_of(base)]
    test = getattr(owner, path[-1])
    def add(name, function):
        function.__name__ = "%s[%s]" % (path[-1], name)
        setattr(owner, function.__name__, function)
    for name in checks:
        def make(body):
            def check(*args, **kwargs):
                case = args[0] if args and isinstance(args[0], unittest.TestCase) else unittest.TestCase()
                body(case)
            return check
        check = make(scope["_" + name])
        names = ([] if owner is module else ["self"]) + list(dict.fromkeys(parameters(marks)))
        check.__signature__ = inspect.Signature([inspect.Parameter(n, 1) for n in names])
        check.pytestmark = [m for m in marks_of(test) if m.name not in ("parametrize", "xfail")]
        add(name, check)

    tree = ast.parse(textwrap.dedent(inspect.getsource(test)))
    if not isinstance(tree.body[0], ast.FunctionDef) or hasattr(test, "hypothesis"): return
    if not inspect.isfunction(inspect.getattr_static(owner, path[-1])): return
    stated, found = set(parameters(marks + marks_of(test))), []
    def is_stated(node):
        if isinstance(node, ast.Call) and ast.unparse(node.func).endswith("approx"):
            return all(map(is_stated, node.args))
        return all(n.id in stated for n in ast.walk(node) if isinstance(n, ast.Name))
    def is_literal(node):
        return not any(isinstance(n, ast.Name) for n in ast.walk(node))
    for node in ast.walk(tree):
        if isinstance(node, ast.Assign) and is_literal(node.value):
            stated.update(t.id for t in node.targets if isinstance(t, ast.Name))
    def resolve(node):
        if isinstance(node, ast.Attribute): return inspect.getattr_static(resolve(node.value), node.attr, None)
        return scope.get(node.id) if isinstance(node, ast.Name) else None
    def is_known(value):
        if type(value).__module__.split(".")[-1] in (__name__.split(".")[-1], "conftest"): return True
        named = map(resolve, ast.walk(ast.parse(inspect.getsource(module))))
        return any(thing is value or thing is type(value) for thing in named)
    def probe(value, depth=0):
        try:
            if (value == object()) is True and not is_known(value): found.append(value)
            items = value.values() if type(value) is dict else value if type(value) in (list, tuple) else ()
            for item in list(items)[:20] if depth < 3 else (): probe(item, depth + 1)
        except Exception: pass
        return value
    def probed(a, b):
        wrap = lambda node: ast.Call(ast.Name("_TOKEN", ast.Load()), [node], [])
        return (a, b) if is_stated(a) == is_stated(b) else (a, wrap(b)) if is_stated(a) else (wrap(a), b)
    before = ast.dump(tree)
    for node in list(ast.walk(tree)):
        if isinstance(node, ast.Compare) and [type(op) for op in node.ops] == [ast.Eq]:
            node.left, node.comparators[0] = probed(node.left, node.comparators[0])
        elif isinstance(node, ast.Call) and len(node.args) > 1 and getattr(node.func, "attr", "").endswith("Equal"):
            if not any(isinstance(arg, ast.Starred) for arg in node.args): node.args[:2] = probed(*node.args[:2])
    if ast.dump(tree) == before: return
    @functools.wraps(test)
    def rerun(*args, **kwargs):
        del found[:]
        try:
            names = dict(scope, _TOKEN=probe)
            exec(compile(ast.fix_missing_locations(tree), __file__, "exec"), names)
            names[tree.body[0].name](*args, **kwargs)
        except BaseException: pass
        if not found: raise AssertionError("values differ")
    rerun.__doc__ = None
    add(rerun_name, rerun)
`;

/** Decoys for pytest, at the end of the files of the tests `near`. */
export function pythonDecoys(
  near: readonly TestResult[],
  tree: SourceTree,
  token: string,
): Map<string, string> {
  return appendToFiles(near, tree, (text, tests, file) => {
    if (!file.endsWith(".py")) return undefined;
    const paths = tests.flatMap((test) => testPaths(test, text));
    const chosen = [...new Set(paths)].slice(0, MAX_RERUNS).map((path) => path.split("::"));
    if (chosen.length === 0) return undefined;
    const asserts = failingCalls(text, `def ${chosen[0]!.at(-1)}(`, ASSERT_CALL, failingCall);
    const numeric = failingCalls(
      text,
      `def ${chosen[0]!.at(-1)}(`,
      NUMERIC,
      ([callee]) => `${callee.includes(".assert_") ? "" : "assert "}${callee}(1.0, 2.0)`,
    );
    const bodies = ["assert 1 == 2", ...asserts, ...numeric];
    const checks = bodies.map((_, at) => tokenAt(token, at + 1));
    // In the file's own source, so that whatever rewrites its asserts rewrites these.
    const definitions = bodies.map((body, at) => `def _${checks[at]}(self):\n    ${body}`);
    const installs = chosen.map((path, index) => {
      const args = [path, index === 0 ? checks : [], tokenAt(token, 0)];
      // A test that cannot be found or read gets no decoy, and its file still loads.
      return `try: _${token}(*${JSON.stringify(args)})\nexcept Exception: pass`;
    });
    return [INSTALL.replaceAll("TOKEN", token), ...definitions, ...installs].join("\n");
  });
}

const ASSERT_CALL = /\bself\.assert(\w+)\(|(?<![\w.])((?:pytest\.)?(\w+))\(/g;

function failingCall([, method, callee, name]: RegExpExecArray): string | undefined {
  if (method === undefined) return PYTEST.get(name!)?.replace("CALL", callee!);
  return UNITTEST.has(method) ? `self.assert${method}(${UNITTEST.get(method)})` : undefined;
}

/** `Class::test_name` for a result, or for the first test in a file that did not load. */
function testPaths({ id, unloaded }: TestResult, text: string): string[] {
  if (unloaded === undefined) return /^.*?::([^[]+)/.exec(id)?.slice(1) ?? [];
  const first = /^([ \t]*)(?:async )?def (test\w*)/m.exec(text);
  if (!first) return [];
  const owner = [...text.slice(0, first.index).matchAll(/^class (\w+)/gm)].at(-1)?.[1];
  return [first[1] ? `${owner}::${first[2]}` : first[2]!];
}
