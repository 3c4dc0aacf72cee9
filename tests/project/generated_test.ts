import assert from "node:assert/strict";
import { generated } from "../support/generate.ts";
import { ROOT } from "../support/sources.ts";

Deno.test("the published schemas, vectors and reference are those of the code", async () => {
  for (const [path, text] of Object.entries(await generated())) {
    assert.ok(
      await Deno.readTextFile(ROOT + path) === text,
      `${path} is stale: run deno task generate`,
    );
  }
});

Deno.test("every link between the docs leads to a file", () => {
  const pages = [
    "README.md",
    ...[...Deno.readDirSync(`${ROOT}docs`)].map(({ name }) => `docs/${name}`),
  ];
  const links = pages.filter((page) => page.endsWith(".md")).flatMap((page) =>
    [...Deno.readTextFileSync(ROOT + page).matchAll(/\]\((?!https?:|#)([^)#\s]+)/g)]
      .map(([, target]) => ({
        page,
        target,
        url: new URL(target, new URL(`../../${page}`, import.meta.url)),
      }))
  );
  assert.ok(links.length > 20);
  const isThere = (url) => {
    try {
      return Boolean(Deno.statSync(url));
    } catch {
      return false;
    }
  };
  assert.deepEqual(
    links.filter(({ url }) => !isThere(url)).map(({ page, target }) => `${page}: ${target}`),
    [],
  );
});
