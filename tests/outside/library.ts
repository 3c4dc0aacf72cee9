// The library's part of package_check.ts. `project` is a folder in which the package is installed.
import assert from "node:assert/strict";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { withBrowser } from "../support/browser.ts";
import { ROOT, until } from "../support/cli.ts";
import { GOLDEN, GOLDEN_FOLDER } from "../support/golden.ts";
import { succeed } from "./program.ts";

const EXAMPLE_SAYS = "audit: pass, mission: completed";

const PROMISED = {
  "guildhall": [
    ...["Budget", "GuildError", "Moves", "WorkLoop", "audit", "connect", "dossierText", "follow"],
    ...["isRefusal", "parseAgentId", "parseMissionYaml", "prepare", "signerFromKey"],
    "signerFromSeed",
  ],
  "guildhall/site": ["createSite", "signerFromSeed"],
};

/** Each line compiles if a type has decayed to `any`, and then tsc objects to its comment. */
const MISUSES = `
import { audit, type Agent, connect, type Job, type Mission, isRefusal } from "guildhall";
import { createSite } from "guildhall/site";
declare const agent: Agent, job: Job, mission: Mission;
${
  [
    'connect("url", { signer: "key" })',
    'agent.hall.query("mission.lst", {})',
    '(await agent.hall.query("mission.list", {})).missions[0].titel',
    "job.posting.title satisfies number",
    'mission.stage.phase === "shut"',
    '(await audit("")).verdict === "ok"',
    'isRefusal(0, "no_such_code")',
    "createSite({ origin: 1 })",
  ].map((line) => `// @ts-expect-error\n${line};`).join("\n")
}`;

const ON_NODE = `
import assert from "node:assert/strict";
import { openAsBlob, readFileSync } from "node:fs";
import * as library from "guildhall";
import * as kit from "guildhall/site";

const audits = {};
for (const name of ${JSON.stringify(Object.keys(GOLDEN))}) {
  const path = process.argv[2] + name + ".json";
  const result = await library.audit(readFileSync(path));
  assert.deepEqual(await library.audit(await openAsBlob(path)), result, name + ", as a Blob");
  audits[name] = [result.verdict, result.receipt?.predicate.outcome];
}

const origin = "https://site.example";
const signer = await kit.signerFromSeed(new Uint8Array(32).fill(1));
const options = { origin, signer, store: new Map(), requesters: "anyone" };
const site = await kit.createSite({
  ...options,
  actions: { send: { kind: "irreversible", execute() {} } },
});
const listing = await site.fetch(new Request(origin + site.declaration.payload.mcp, {
  method: "POST",
  headers: { "content-type": "application/json", accept: "application/json, text/event-stream" },
  body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/list" }),
}));
const refusal = await kit.createSite({ ...options, requesters: 1 }).catch((error) => error);
console.log(JSON.stringify({
  exports: { "guildhall": Object.keys(library), "guildhall/site": Object.keys(kit) },
  audits,
  listing: await listing.text(),
  isOneError: refusal instanceof library.GuildError,
}));`;

/** Compiles the example of docs/connect.md, for the hall at `url`, to `example.js`. */
export async function compileExample(project, url) {
  const [, example] = /```ts\n([^]+?)```/.exec(await Deno.readTextFile(`${ROOT}docs/connect.md`));
  const compilerOptions = { strict: true, module: "nodenext", target: "es2022", types: [] };
  const files = {
    "example.ts": example.replace("http://127.0.0.1:8000", url),
    "misuses.ts": MISUSES,
    "tsconfig.json": JSON.stringify({ compilerOptions, files: ["example.ts", "misuses.ts"] }),
  };
  for (const [name, text] of Object.entries(files)) {
    await Deno.writeTextFile(join(project, name), text);
  }
  await succeed(join(project, "node_modules/.bin/tsc"), [], { cwd: project });
}

export async function expectOnNode(project) {
  const node = async (...args) => (await succeed("node", args, { cwd: project })).stdout.trim();
  assert.equal(await node("example.js"), EXAMPLE_SAYS);

  await Deno.writeTextFile(join(project, "rest.js"), ON_NODE);
  const found = JSON.parse(await node("rest.js", fileURLToPath(GOLDEN_FOLDER)));
  assert.deepEqual(found.exports, PROMISED);
  for (const [name, { expected }] of Object.entries(GOLDEN)) {
    assert.deepEqual(found.audits[name], expected.slice(0, 2), name);
  }
  assert.match(found.listing, /"name":"send[^"]*"/);
  assert.ok(found.isOneError);
}

export async function expectOnDeno(project) {
  const args = ["run", "--check", "--allow-net=127.0.0.1", "example.ts"];
  const { stdout } = await succeed(Deno.execPath(), args, { cwd: project });
  assert.equal(stdout.trim(), EXAMPLE_SAYS);
}

/** A hall answers pages of its own origin alone, so the browser is handed these as the hall's. */
export function expectInChromium(project, url) {
  const imports = { guildhall: "/mine/node_modules/guildhall/dist/library/mod.js" };
  const body = `<link rel="icon" href="data:,">
    <script type="importmap">${JSON.stringify({ imports })}</script>
    <script type="module" src="/mine/example.js"></script>`;
  return withBrowser(async (open) => {
    const { page, complaints } = await open("about:blank");
    await page.route(`${url}/mine/**`, (route) => {
      const file = route.request().url().slice(`${url}/mine/`.length);
      return route.fulfill(
        file ? { path: join(project, file) } : { body, contentType: "text/html" },
      );
    });
    const lines = [];
    page.on("console", (message) => lines.push(message.text()));
    await page.goto(`${url}/mine/`);
    await until(() => lines.length + complaints.length > 0);
    assert.deepEqual([lines, complaints], [[EXAMPLE_SAYS], []]);
  });
}
