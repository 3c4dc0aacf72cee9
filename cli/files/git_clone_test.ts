import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { cloneAt } from "./git_clone.ts";
import { entryAt, isExecutable } from "./paths.ts";
import { type Scratch, scratch, withVariables } from "./test_scratch.ts";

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
  using _ = withVariables({ GIT_CONFIG_GLOBAL: dir.at(".gitconfig") });
  await cloneAt({ url: dir.at("origin"), commit }, dir.at("clone"), { allow: [dir.root] });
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

/** Serves the repositories in `dir` with git's own CGI program, to the user `me` alone. */
function privateServer(dir: Scratch, fetches: string[]): ReturnType<typeof serve> {
  return serve(async (request) => {
    if (request.headers.get("authorization") !== `Basic ${btoa("me:word")}`) {
      return new Response("", { status: 401, headers: { "www-authenticate": "Basic" } });
    }
    const { pathname, search } = new URL(request.url);
    if (request.method === "GET") fetches.push(pathname);
    const backend = new Deno.Command("git", {
      args: ["http-backend"],
      env: {
        GIT_PROJECT_ROOT: dir.root,
        GIT_HTTP_EXPORT_ALL: "1",
        GIT_PROTOCOL: request.headers.get("git-protocol") ?? "",
        PATH_INFO: pathname.replace("/repo", "/origin"),
        QUERY_STRING: search.slice(1),
        REQUEST_METHOD: request.method,
        CONTENT_TYPE: request.headers.get("content-type") ?? "",
      },
      stdin: "piped",
      stdout: "piped",
    }).spawn();
    await (request.body?.pipeTo(backend.stdin) ?? backend.stdin.close());
    const answer = Buffer.from((await backend.output()).stdout);
    const end = answer.indexOf("\r\n\r\n");
    const headers = answer.toString("latin1", 0, end).split("\r\n").map((line) => line.split(": "));
    return new Response(answer.subarray(end + 4), { headers });
  });
}

Deno.test("an admitted address gets the user's credentials, and many clones fetch once", async () => {
  await using dir = scratch();
  const commit = origin(dir);
  const fetches: string[] = [];
  await using server = privateServer(dir, fetches);
  const options = { allow: [server.url], cache: dir.at("cache") };
  const clone = (into: string) => cloneAt({ url: server.url, commit }, dir.at(into), options);
  dir.put({
    ask: `#!/bin/sh\ntouch ${dir.at("asked")}`,
    config: `[core]\naskPass=${dir.at("ask")}`,
  });
  using _ = withVariables({ GIT_CONFIG_GLOBAL: dir.at("config") });
  await assert.rejects(clone("a"), { code: "unreachable", message: /prompts disabled/ });
  assert.equal(entryAt(dir.at("asked")), undefined);

  dir.put({ config: '[credential]\nhelper="!echo username=me; echo password=word; :"' });
  await Promise.all(["a", "b", "c"].map(clone));
  assert.equal(fetches.length, 1);
  assert.equal(dir.text("c/a.txt"), "first $Id$\n");
  assert.equal(dir.git("b", "status", "--porcelain"), "");
  const unadmitted = cloneAt({ url: server.url, commit }, dir.at("d"), { ...options, allow: [] });
  await assert.rejects(unadmitted, /will not clone/);

  const entry = [...Deno.readDirSync(options.cache)].find(({ name }) => name !== "locks");
  Deno.removeSync(dir.at(`cache/${entry.name}/.git/objects/pack`), { recursive: true });
  await clone("e");
  assert.deepEqual([fetches.length, dir.text("e/a.txt")], [2, "first $Id$\n"]);
});

Deno.test("ssh is the user's own, with their agent, and links and modes survive", async () => {
  await using dir = scratch();
  origin(dir);
  Deno.symlinkSync("a.txt", dir.at("origin/link"));
  dir.git("origin", "add", ".");
  dir.git("origin", "commit", "-qm", "Third");
  dir.put({
    ssh: `#!/bin/sh\n[ "$SSH_AUTH_SOCK" = agent ] && cd ${dir.root} && exec sh -c "$2"`,
    config: `[core]\nsshCommand=${dir.at("ssh")}\n[ssh]\nvariant=simple`,
  });
  using _ = withVariables({ GIT_CONFIG_GLOBAL: dir.at("config"), SSH_AUTH_SOCK: "agent" });
  const source = { url: "git@host.invalid:origin", commit: dir.git("origin", "rev-parse", "HEAD") };
  await cloneAt(source, dir.at("clone"), { allow: [source.url], cache: dir.at("cache") });
  assert.equal(Deno.readLinkSync(dir.at("clone/link")), "a.txt");
  assert.ok(isExecutable(entryAt(dir.at("clone/run"))));
});
