import assert from "node:assert/strict";
import { scratch } from "../../cli/files/test_scratch.ts";
import { sizeOfFile } from "../runtime/kv_file.ts";
import { openKv } from "./open_kv.ts";

const EVENTS = 200;
const EVENT_BYTES = 1100;

async function fill(kv) {
  const operation = kv.atomic();
  for (let n = 0; n < EVENTS; n++) operation.set(["event", n], new Uint8Array(EVENT_BYTES));
  await operation.commit();
  kv.close();
}

Deno.test("a new store takes under half the room that Deno's own file does", async () => {
  await using dir = scratch({});
  await fill(await openKv(dir.at("ours")));
  await fill(await Deno.openKv(dir.at("plain")));
  const [ours, plain] = await Promise.all([dir.at("ours"), dir.at("plain")].map(sizeOfFile));
  assert.ok(ours < plain / 2, `${ours} of ${plain} bytes`);
});

Deno.test("a file that Deno made opens whole", async () => {
  await using dir = scratch({});
  await fill(await Deno.openKv(dir.at("plain")));
  using kv = await openKv(dir.at("plain"));
  assert.equal((await Array.fromAsync(kv.list({ prefix: ["event"] }))).length, EVENTS);
});
