import assert from "node:assert/strict";
import { scanText } from "./scan.ts";
import { places } from "./test_samples.ts";

Deno.test("the shortest and least random secret is found at any offset, however far its name", () => {
  const value = "kqzw7mvhj3plrtnbsgfd";
  for (let offset = 0; offset < 45; offset++) {
    for (const joint of ["=", `"${" ".repeat(16)}:=${" ".repeat(16)}"`]) {
      const text = `${"é".repeat(offset)}private_key_base${joint}${value}`;
      assert.deepEqual(places(scanText(text)), ["credential:1"], text);
    }
  }
});
