import assert from "node:assert/strict";
import { scanText } from "./scan.ts";
import { places } from "./test_samples.ts";

Deno.test("a number is found by its shape or its label", () => {
  const texts = [
    "Call +44 20 7123 4987.",
    "+49 (0)30 90182075",
    "+33 1 42 68 53 01",
    "+1 (415) 862-4097",
    "+14158624097",
    "at (415) 862-4097, or",
    "Ada (415-862-4097)",
    "Tel: 030 90182075",
    '{"mobile": "07911 482913"}',
  ];
  for (const text of texts) assert.deepEqual(places(scanText(text)), ["phone:1"], text);
});

Deno.test("in a table, only the column headed as phones counts", () => {
  const table = 'id,name,phone\n4158624097,"L, Ada",\n4158624098,"H, Grace",4158624099\n';
  assert.deepEqual(places(scanText(table)), ["phone:3"]);
});

Deno.test("other numbers pass", () => {
  const texts = [
    "id,time\n4158624097,1772611200000\n4158624098,2026-03-04 10:20:30\n",
    "+40.7127753,-74.0059728 and +51.50735091 and +12.3456 78.9012",
    "Date: Wed, 4 Mar 2026 10:20:30 +0100 and 2026-03-04T10:20:30+01:00",
    "@@ -1,2 +1,3 @@\n+41586240971\n+12 345 678 9012\n",
    "ISBN 978-0-306-40615-7, 192.168.100.200, v10.200.3000, x+41586240971",
    "phone updated 2026-03-04",
    "+1 415-555-0132, (555) 867-5309 and +44 7700 900123",
  ];
  for (const text of texts) assert.deepEqual(scanText(text), [], text);
});
