import assert from "node:assert/strict";
import { withInstalledCopy } from "./installed_copy.ts";

Deno.test("a miss names a setup that installs a copy of the project", () => {
  const names = (setup, code = "not_fixed", path = "app/src/calc.py") =>
    withInstalledCopy({ code, messages: [] }, setup, new Map([[path, null]])).messages.length > 0;
  for (
    const setup of [
      "pip install .",
      "python -m venv v && v/bin/pip3 install -q '.[test]' pytest",
      "uv pip install -e ../other ./; true",
      "python setup.py install",
    ]
  ) assert.ok(names(setup), setup);
  for (
    const setup of [
      "",
      "pip install -e .",
      'pip install --editable  ".[test]"',
      "pip install -r ./requirements.txt && ls .",
    ]
  ) assert.ok(!names(setup), setup);
  assert.ok(!names("pip install .", "decoy_passed"));
  assert.ok(!names("pip install .", "not_fixed", "app/README.md"));
});
