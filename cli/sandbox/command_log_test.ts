import assert from "node:assert/strict";
import { utf8 } from "../../protocol/text/decode.ts";
import { CommandLog } from "./command_log.ts";
import { plainText } from "../output/plain_text.ts";
import { StartGate } from "./start_gate.ts";

Deno.test("plain text has no colours, titles, bells or redrawn lines", () => {
  const raw = "\x1b[1;31mred\x1b[0m\x07\r\n\x1b]0;title\x07\x1b(B10%\r100%\n\ta\u202eb";
  assert.equal(plainText(raw), "red\n100%\n\tab");
});

Deno.test("a log keeps its end, and a character split across chunks", () => {
  const log = new CommandLog();
  log.add(utf8("x".repeat(100_000)));
  assert.equal([...utf8("€")].map((byte) => log.add(Uint8Array.of(byte))).join(""), "€");
  assert.equal(log.finish().tail, `${"x".repeat(4095)}€`);
});

Deno.test("the gate finds its signal wherever the stream is cut", () => {
  const stream = utf8("noise GO!log GO!");
  for (let cut = 0; cut <= stream.length; cut++) {
    const gate = new StartGate("GO!");
    const passed = [...gate.pass(stream.subarray(0, cut)), ...gate.pass(stream.subarray(cut))];
    assert.deepEqual(passed, [...utf8("log GO!")]);
  }
});
