import assert from "node:assert/strict";
import { utf8 } from "./decode.ts";
import { encodingNotice } from "./encoding_notice.ts";

const notice = (...parts) =>
  encodingNotice(
    "a.csv",
    Uint8Array.from(parts.flatMap((part) => typeof part === "string" ? [...utf8(part)] : part)),
  );

Deno.test("UTF-8 and binary files get no notice", () => {
  assert.deepEqual([notice(""), notice("\ufeffZürich \ufffd"), notice([0x89, 0, 0])], [
    undefined,
    undefined,
    undefined,
  ]);
});

Deno.test("the notice names the first bad byte, and its line under any line ends", () => {
  for (const end of ["\n", "\r\n", "\r"]) {
    assert.match(
      notice(`\ufeffZürich \ufffd${end}${end}l`, 0x92, `eau${end}`, 0xff),
      /^a\.csv was read as Windows-1252, not UTF-8, because of the byte 0x92 on line 3,.* as UTF-8\.$/,
    );
  }
  assert.match(notice("a\n", [0xef, 0xbf], "\nb"), /0xEF on line 2/);
  assert.match(notice("a\n", [0xef, 0xbf]), /0xEF on line 2/);
});

Deno.test("UTF-16 is named with its byte order", () => {
  assert.match(notice([0xff, 0xfe, 65, 0]), /read as UTF-16LE, not UTF-8/);
  assert.match(notice([0, 65, 0, 66]), /read as UTF-16BE, not UTF-8/);
});
