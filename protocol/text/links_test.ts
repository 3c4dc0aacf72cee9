import assert from "node:assert/strict";
import { utf8 } from "./decode.ts";
import { linkFaults } from "./links.ts";

function faultsOf(links: Record<string, string>): Record<string, string> {
  const targets = new Map(Object.entries(links).map(([path, to]) => [path, utf8(to)]));
  return Object.fromEntries(linkFaults(targets));
}

Deno.test("links may climb, dangle and chain inside their tree", () => {
  const links = { "a/b/up": "../..", "c": "a/b/up/x", "d": "./a//b/../none/", "e": "c", "f": "." };
  assert.deepEqual(faultsOf(links), {});
});

Deno.test("a link that leaves, loops or enters .git is a fault", () => {
  const cases: [Record<string, string>, RegExp][] = [
    [{ x: ".." }, /leads out/],
    [{ x: "../tree/a" }, /leads out/],
    [{ x: "a/up/..", "a/up": ".." }, /leads out/],
    [{ x: "a/UP/..", "a/up": ".." }, /another case/],
    [{ x: "/etc" }, /absolute/],
    [{ x: "C:/etc" }, /absolute/],
    [{ x: "y/a", y: "/etc" }, /faulty link/],
    [{ x: "a/../.GIT/hooks" }, /git's own folder/],
    [{ x: "..\\a" }, /backslash/],
    [{ x: "x" }, /loop/],
    [{ x: "y/a", y: "x/a" }, /loop/],
    [{ x: "" }, /nothing/],
    [{ x: "a/".repeat(512) }, /over 1023/],
  ];
  for (const [links, why] of cases) assert.match(faultsOf(links).x ?? "", why);
  assert.deepEqual(faultsOf({ "a": ".", "a/x": ".." }), { "a/x": "it lies under a link" });
});
