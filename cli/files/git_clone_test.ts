import assert from "node:assert/strict";
import { cloneAt } from "./git_clone.ts";
import { entryAt } from "./paths.ts";
import { type Scratch, scratch } from "./test_scratch.ts";

/** Makes `origin` with two commits, and gives the first. */
function origin(dir: Scratch, ...init: string[]): string {
  dir.put({
    "origin/a.txt": "first $Id$\n",
    "origin/run": "#!/bin/sh\n",
    "origin/.gitattributes": "*.txt eol=crlf ident filter=mark\n",
  });
  dir.git("origin", "init", "-q", ...init);
  dir.git("origin", "add", ".");
  dir.git("origin", "commit", "-qm", "First");
  const first = dir.git("origin", "rev-parse", "HEAD");
  dir.put({ "origin/a.txt": "second\n" });
  dir.git("origin", "commit", "-qam", "Second");
  return first;
}

function serve(handler: Deno.ServeHandler): { url: string } & AsyncDisposable {
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, handler);
  const url = `http://127.0.0.1:${server.addr.port}/repo`;
  return { url, [Symbol.asyncDispose]: () => server.shutdown() };
}

for (const format of ["sha1", "sha256"]) {
  Deno.test(`a ${format} clone holds exactly the commit's bytes`, async () => {
    await using dir = scratch();
    const commit = origin(dir, `--object-format=${format}`);
    await cloneAt({ url: dir.at("origin"), commit }, dir.at("new/clone"), { allow: [dir.root] });
    assert.equal(dir.text("new/clone/a.txt"), "first $Id$\n");
    assert.equal(dir.git("new/clone", "rev-parse", "HEAD"), commit);
    assert.equal(dir.git("new/clone", "status", "--porcelain"), "");
  });
}

Deno.test("the user's git settings run nothing", async () => {
  await using dir = scratch();
  const commit = origin(dir);
  const mark = `touch ${dir.at("ran")}`;
  dir.put({
    "hooks/post-checkout": `#!/bin/sh\n${mark}`,
    ".gitconfig": `[core]\nhooksPath=${dir.at("hooks")}\n[filter "mark"]\nsmudge=${mark}\n`,
  });
  Deno.env.set("GIT_CONFIG_GLOBAL", dir.at(".gitconfig"));
  await cloneAt({ url: dir.at("origin"), commit }, dir.at("clone"), { allow: [dir.root] })
    .finally(() => Deno.env.delete("GIT_CONFIG_GLOBAL"));
  assert.equal(entryAt(dir.at("ran")), undefined);
});

Deno.test("a wrong commit or a taken folder is refused, and nothing is left", async () => {
  await using dir = scratch();
  const first = origin(dir);
  const clone = (commit: string, into: string, message: RegExp): Promise<void> =>
    assert.rejects(
      cloneAt({ url: dir.at("origin"), commit }, dir.at(into), { allow: [dir.root] }),
      { code: "invalid_input", message },
    );
  await clone("main", "clone", /not a full commit id/);
  await clone("1".repeat(40), "clone", /no such commit/);
  await clone(dir.git("origin", "rev-parse", "HEAD^{tree}"), "clone", /no such commit/);
  await clone(first, "origin", /something is there/);
  assert.equal(entryAt(dir.at("clone")), undefined);
  assert.equal(dir.text("origin/a.txt"), "second\n");
});

Deno.test("a server with no shallow fetch is cloned, but only if allowed", async () => {
  await using dir = scratch();
  const commit = origin(dir);
  dir.git("origin", "update-server-info");
  let requests = 0;
  await using server = serve((request) => {
    requests++;
    const path = dir.at(new URL(request.url).pathname.replace("/repo", "origin/.git"));
    return entryAt(path)
      ? new Response(Deno.readFileSync(path))
      : new Response("", { status: 404 });
  });
  await assert.rejects(cloneAt({ url: server.url, commit }, dir.at("clone"), { allow: [] }));
  assert.equal(requests, 0);
  await cloneAt({ url: server.url, commit }, dir.at("clone"), { allow: [server.url] });
  assert.equal(dir.text("clone/a.txt"), "first $Id$\n");
});

Deno.test("a redirect, a demand for a password and silence all end in a refusal", async () => {
  await using dir = scratch();
  const silence = Promise.withResolvers<Response>();
  const paths = new Set<string>();
  await using server = serve((request) => {
    const name = new URL(request.url).pathname.split("/")[2]!;
    paths.add(name);
    if (name === "moved") return Response.redirect(request.url.replace("moved", "elsewhere"));
    return name === "silent" ? silence.promise : new Response("", { status: 401 });
  });
  const refused = (name: string, message: RegExp, timeoutMs?: number): Promise<void> => {
    const source = { url: `${server.url}/${name}`, commit: "1".repeat(40) };
    const options = { allow: [server.url], timeoutMs };
    return assert.rejects(cloneAt(source, dir.at(name), options), { code: "unreachable", message });
  };
  await refused("moved", /302/);
  await refused("locked", /prompts disabled/);
  assert.deepEqual([...paths], ["moved", "locked"]);
  await refused("silent", /took too long/, 300).finally(() => silence.resolve(new Response()));
});
