import assert from "node:assert/strict";
import { pathFault } from "./path.ts";

Deno.test("ordinary paths pass", () => {
  for (const path of ["a", "a/b c.txt", ".gitignore", ".github/ci.yml", "..a", "語".repeat(85)]) {
    assert.equal(pathFault(path), undefined, path);
  }
});

Deno.test("a path that leaves its tree, or that some system cannot hold, has a fault", () => {
  const outside = ["", "/a", "C:a", "a\\b", "../a", "a/..", "a//b", "./a", "a/", "a\nb"];
  const inGit = [".git/config", "a/.GIT", ".git. /x", "GIT~1/x", ".g\u200cit/x", ".git::$DATA"];
  const long = ["a".repeat(256), "語".repeat(86), `${"a/".repeat(512)}a`];
  for (const path of [...outside, ...inGit, ...long]) assert.ok(pathFault(path), path);
});
