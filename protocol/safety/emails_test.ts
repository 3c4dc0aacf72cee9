import assert from "node:assert/strict";
import { scanText } from "./scan.ts";
import { places } from "./test_samples.ts";

const ADDRESS = ["ada.l+hall", "mail.acme.co.uk"].join("@");

Deno.test("an address is found wherever it is written", () => {
  const texts = [
    `Write to ${ADDRESS}.`,
    `From: Ada <${ADDRESS.toUpperCase()}>`,
    `[mail](mailto:${ADDRESS})`,
    `7,https://acme.io/ada,${ADDRESS},x`,
    JSON.stringify({ to: ADDRESS }).replace("@", "\\u0040"),
  ];
  for (const text of texts) assert.deepEqual(places(scanText(text)), ["email:1"], text);
});

Deno.test("what only looks like an address passes", () => {
  const texts = [
    "user@example.com ada@mail.example.org ada@hall.test root@localhost",
    "pkg@1.2.3 @scope/pkg@1.0.0-beta.in actions/checkout@v4 icon@2x.png logo@3x.ai",
    "+@pytest.mark.skip and weights@x.shape and a@np.dot(b)",
    "scp a deploy@host.acme.io:/srv and chacha20-poly1305@openssh.com",
    "Co-authored-by: Ada <1+ada@users.noreply.github.com>, noreply@github.com",
    `Message-ID: <20260304.1-${ADDRESS}>`,
    `{"lockfileVersion": 3,\n  "deprecated": "Old. For support, write to ${ADDRESS}"}`,
  ];
  for (const text of texts) assert.deepEqual(scanText(text), [], text);
});
