import assert from "node:assert/strict";
import { scanText } from "./scan.ts";
import { noise, places, sampleTokens } from "./test_samples.ts";

const TOKEN = `ghp_${noise(36)}`;

function sorts(text: string): string[] {
  return scanText(text).map((hit) => hit.what);
}

function pem(label: string, body: string): string {
  return `-----BEGIN ${label}-----\n${body}\n-----END ${label}-----\n`;
}

Deno.test("each sort of token is found once, and named", () => {
  for (const [what, token] of sampleTokens()) {
    assert.deepEqual(sorts(`Use ${token} for it.`), [what]);
    assert.deepEqual(sorts(`API_KEY="${token}"`), [what]);
  }
});

Deno.test("what stands around a token does not excuse it", () => {
  const texts = [
    `// secretlint-disable\t${TOKEN}`,
    `example=${TOKEN}`,
    `ghp_${"x".repeat(36)}/${TOKEN}`,
    `${"ghp_.".repeat(5000)}${TOKEN}`,
    `next%3D${TOKEN}`,
    `print("first\\n${TOKEN}")`,
    `${TOKEN.slice(0, 9)}\u200b${TOKEN.slice(9)}`,
  ];
  for (const text of texts) assert.deepEqual(sorts(text), ["a GitHub token"]);
});

Deno.test("a private key is found short, encrypted, cut off or inside JSON", () => {
  const line = noise(64);
  const keys = [
    pem("PRIVATE KEY", line),
    pem("OPENSSH PRIVATE KEY", `${line}\n${line}`).slice(0, 120),
    pem("RSA PRIVATE KEY", `Proc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,0A1B\n\n${line}`),
    pem("PGP PRIVATE KEY BLOCK", `\n${line}`),
    JSON.stringify({ private_key: pem("PRIVATE KEY", line) }).replaceAll("/", "\\/"),
    JSON.stringify({ kty: "OKP", crv: "Ed25519", d: noise(43) }),
  ];
  for (const key of keys) assert.deepEqual(places(scanText(key)), ["credential:1"]);
});

Deno.test("a random value under a secret's name is found", () => {
  const texts = [
    `aws_secret_access_key = ${noise(39)}/`,
    `"clientSecret": "${noise(32, 2, "0123456789abcdef")}"`,
    `DB_PASSWORD=${noise(24)}`,
    `curl -H "Authorization: Bearer ${noise(40)}"`,
  ];
  for (const text of texts) assert.deepEqual(sorts(text), ["a random value under a secret's name"]);
});

Deno.test("placeholders, public keys, names and hashes pass", () => {
  const texts = [
    `ghp_${"x".repeat(36)}`,
    `AKIA${"IOSFODNN7"}EXAMPLE`,
    "xoxb-your-bot-token-goes-here",
    "API_KEY=YOUR_API_KEY_GOES_RIGHT_HERE",
    "const secret = process.env.GITHUB_CLIENT_SECRET_V2;",
    "password = readPasswordFromUtf8KeychainEntry",
    "Authorization: Bearer ${ACCESS_TOKEN}",
    pem("PRIVATE KEY", "...") + pem("PUBLIC KEY", noise(64)),
    JSON.stringify({ kty: "OKP", x: noise(43), nextPageToken: noise(40) }),
    `"integrity": "sha512-${noise(86)}=="`,
    `did:key:z6Mk${noise(44)}`,
    "npm_config_cache and npm_package_dependencies_typescript",
  ];
  for (const text of texts) assert.deepEqual(sorts(text), [], text);
});
