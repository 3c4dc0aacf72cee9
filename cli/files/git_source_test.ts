import assert from "node:assert/strict";
import { cloningAdvice, type Resolver, vetGitSource } from "./git_source.ts";
import { isPublicAddress } from "./public_address.ts";
import { scratch } from "./test_scratch.ts";

// Nothing here opens a connection or asks a real resolver.
const answering = (...addresses: string[]): Resolver => () => Promise.resolve(addresses);
const PUBLIC = answering("11.0.0.1", "2a00::1");
const REFUSED = { code: "invalid_input" };

Deno.test("only addresses of the public internet are public", () => {
  const inward = `0.0.0.0 10.1.2.3 100.64.0.1 127.9.9.9 169.254.0.1 172.31.255.255 192.168.1.1
    224.0.0.1 255.255.255.255 :: ::1 ::ffff:10.0.0.1 ::ffff:7f00:1 fe80::1 fe80::1%eth0 fc00::1
    ff02::1 2002:a00:1:: 2001::1 64:ff9b::a00:1 64:ff9b:1::b00:1 4000::1 ::ffff:11.0.0.1
    2a00::1%eth0 013.0.0.1 11.1 192.175.48.1 example.com`;
  assert.deepEqual(inward.split(/\s+/).filter(isPublicAddress), []);
  const outward = ["11.0.0.1", "172.32.0.1", "100.128.0.1", "2a00::1", "64:ff9b::b00:1"];
  assert.deepEqual(outward.filter(isPublicAddress), outward);
});

Deno.test("a public https host is pinned to the addresses that were checked", async () => {
  assert.deepEqual(await vetGitSource("https://Git.Example.com/a/b.git", [], PUBLIC), {
    location: "https://git.example.com/a/b.git",
    protocol: "https",
    pin: "git.example.com:443:11.0.0.1,[2a00::1]",
  });
});

Deno.test("other schemes, local names and every spelling of a private literal fail", async () => {
  const urls = `http://example.com/a ssh://example.com/a git://example.com/a git@example.com:a
    ext::true --help ./a /srv/a file:///srv/a https://localhost/a https://a.localhost./a
    https://intranet/a https://127.0.0.1/a https://2130706433/a https://0x7f.1/a https://[::1]/a
    https://[::ffff:10.0.0.1]/a https://169.254.0.1/a https://example.com\\@10.0.0.1/a`;
  for (const url of urls.split(/\s+/)) {
    await assert.rejects(vetGitSource(url, [], PUBLIC), REFUSED, url);
  }
});

Deno.test("a name fails if any of its addresses is private, or it has none", async () => {
  for (const resolver of [answering("11.0.0.1", "10.0.0.1"), answering("::1"), answering()]) {
    await assert.rejects(vetGitSource("https://example.com/a", [], resolver), REFUSED);
  }
});

Deno.test("a password in an address is refused, and not repeated", async () => {
  await assert.rejects(vetGitSource("https://me:hunter2@example.com/a", [], PUBLIC), {
    message: 'will not clone "https://example.com/a": it holds a user name or a password',
  });
});

Deno.test("an allowed prefix covers whole parts only", async () => {
  const allow = ["http://git.test/team", "git@git.test:team/"];
  for (const url of ["http://git.test/team/a.git", "http://git.test/team", "git@git.test:team/a"]) {
    assert.equal((await vetGitSource(url, allow, answering())).location, url);
  }
  const urls = `http://git.test/team-b/a http://git.test.example/team/a http://git.test:81/team/a
    http://git.test/team/../a http://git.test/team/..%2fa git@git.test:team/../a
    root@git.test:team/a`;
  for (const url of urls.split(/\s+/)) {
    await assert.rejects(vetGitSource(url, allow, answering()), REFUSED, url);
  }
});

Deno.test("an allowed folder cannot be left by a link or by dots", async () => {
  await using dir = scratch({ "open/a/x": "", "open-not/x": "" });
  Deno.symlinkSync(dir.at("open-not"), dir.at("open/link"));
  const allow = [dir.at("open")];
  assert.equal((await vetGitSource(`file://${dir.at("open/a")}`, allow)).protocol, "file");
  for (const path of ["open-not", "open/link", "open/../open-not"]) {
    await assert.rejects(vetGitSource(`${dir.root}/${path}`, allow), REFUSED);
  }
});

Deno.test("only an admitted address is trusted with credentials", async () => {
  const url = "https://example.com/team/a";
  assert.equal((await vetGitSource(url, ["https://example.com/team"], PUBLIC)).trusted, true);
  assert.equal((await vetGitSource(url, ["https://example.com/other"], PUBLIC)).trusted, undefined);
});

Deno.test("a requester is told when an address needs --allow-git", () => {
  const advice = (url: string) => cloningAdvice({ name: "lib", url });
  for (const url of ["git@example.com:a/b.git", "/srv/a", "https://git.internal/a"]) {
    assert.ok(advice(url).startsWith("To clone lib") && advice(url).endsWith(`--allow-git ${url}`));
  }
  assert.match(advice("https://example.com/a"), /If it is private/);
  assert.match(advice("../a"), /Nobody can clone/);
  assert.doesNotMatch(advice("https://me:hunter2@example.com/a"), /hunter2/);
});
