import assert from "node:assert/strict";
import { Duration, durationMs, formatDuration } from "./duration.ts";

Deno.test("a duration is read as people write it", () => {
  const written = ["90s", "1m30s", "1.5 Minutes", " 1 min 30 secs "];
  assert.deepEqual(written.map(durationMs), written.map(() => 90_000));
  for (const text of ["", "5", "-1s", "5ms", "1 month", "1w", "1,5h", "1e3s", "1234567890s"]) {
    assert.equal(durationMs(text), undefined, text);
  }
});

Deno.test("a formatted duration reads back", () => {
  for (const ms of [0, 1000, 3_599_000, 90_061_000]) {
    assert.equal(durationMs(formatDuration(ms)), ms);
  }
  assert.equal(formatDuration(90_061_000, 2), "1d1h");
});

Deno.test("a wait is from 1s to 30d", () => {
  const allowed = ["0.999s", "1s", "30d", "30d1s"].map((text) => Duration.safeParse(text).success);
  assert.deepEqual(allowed, [false, true, true, false]);
});
