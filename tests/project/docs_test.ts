import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { posix } from "node:path";
import { ROOT, sourceFiles } from "../support/sources.ts";

const PAGES = ["README.md", ...filesIn("docs", /\.md$/)];
/** These name pages of the first release, or pages that are meant to be missing. */
const NOT_OURS = ["tests/compat/released_clients.ts", "tests/project/docs_test.ts"];

function filesIn(folder, pattern) {
  return [...Deno.readDirSync(ROOT + folder)].flatMap(({ name, isDirectory }) => {
    if (isDirectory) return filesIn(`${folder}/${name}`, pattern);
    return pattern.test(name) ? [`${folder}/${name}`] : [];
  });
}

const read = (file) => Deno.readTextFileSync(ROOT + file);
const withoutBlocks = (page) => page.replace(/^( *)(`{3,})[^]*?^\1\2$/gm, "");

/** The anchors that GitHub gives a page's headings. */
function anchorsOf(page) {
  const seen = new Map();
  return [...withoutBlocks(page).matchAll(/^#+ (.*)$/gm)].map(([, heading]) => {
    const slug = heading.toLowerCase().replace(/[^\p{L}\p{N} _-]/gu, "").replaceAll(" ", "-");
    const repeats = seen.get(slug) ?? 0;
    seen.set(slug, repeats + 1);
    return repeats === 0 ? slug : `${slug}-${repeats}`;
  });
}

function relativeLinksOf(page) {
  const prose = withoutBlocks(page).replace(/`[^`]*`/g, "");
  return [...prose.matchAll(/\]\((?![a-z]+:)([^)\s]+)/g)].map(([, target]) => target);
}

/** Whether `target`, a path from the project's root with any anchor, leads somewhere. */
function resolves(target) {
  const [file, anchor] = target.split("#");
  return existsSync(ROOT + file) &&
    (anchor === undefined || anchorsOf(read(file)).includes(anchor));
}

Deno.test("headings and links are read as GitHub reads them", () => {
  const page = [
    "# A mission's `life`",
    "See [`a`](a.md#b), [c](#d), [the web](https://example.com) and `rows[0](x)`.",
    "```sh\n# no heading, and [no](link)\n```",
    "## Limits",
    "## Limits",
  ].join("\n\n");
  assert.deepEqual(anchorsOf(page), ["a-missions-life", "limits", "limits-1"]);
  assert.deepEqual(relativeLinksOf(page), ["a.md#b", "#d"]);
  assert.deepEqual(
    ["docs/trust.md#the-log", "docs/trust.md#no-such", "docs/no_such"].map(resolves),
    [true, false, false],
  );
});

Deno.test("every relative link in the README and the docs leads to a file and its heading", () => {
  const links = PAGES.flatMap((page) =>
    relativeLinksOf(read(page)).map((link) => ({
      page,
      target: link.startsWith("#") ? page + link : posix.join(posix.dirname(page), link),
    }))
  );
  assert.ok(links.length > 20);
  const broken = links.filter(({ target }) => !resolves(target));
  assert.deepEqual(broken.map(({ page, target }) => `${page}: ${target}`), []);
});

Deno.test("every page that the code names exists", () => {
  const files = [
    ...sourceFiles(),
    ...filesIn("tests", /\.tsx?$/),
    ...filesIn("web/styles", /\.css$/),
    ...filesIn("fixtures/python_helper", /\.py$/),
  ];
  const named = files.flatMap((file) =>
    (read(file).match(/\bdocs\/\w+\.md(#[\w-]+)?/g) ?? []).map((target) => ({ file, target }))
  ).filter(({ file }) => !NOT_OURS.includes(file));
  assert.ok(named.length > 5);
  const broken = named.filter(({ target }) => !resolves(target));
  assert.deepEqual(broken.map(({ file, target }) => `${file}: ${target}`), []);
});

Deno.test("the page that the first release names in its messages still exists", () => {
  assert.ok(resolves("docs/sandbox.md"));
});
