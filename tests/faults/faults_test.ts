// A short run of each check. `deno task faults` runs them at length, and measures.
import { sandboxTest } from "../support/sandbox.ts";
import { damage } from "./damage.ts";
import { drain } from "./drain.ts";
import { fullDisk } from "./full_disk.ts";
import { oneFile } from "./instances.ts";
import { kills } from "./kills.ts";
import { overload } from "./overload.ts";

const onLinux = { ignore: Deno.build.os !== "linux" };

Deno.test("a hall that is killed under load loses nothing, and applies nothing twice", async () => {
  await kills({ rounds: 2 });
});

sandboxTest("a full disk refuses writes, serves reads, and is recovered from", async () => {
  await fullDisk({ idleMs: 0 });
});

Deno.test("two processes on one file are one hall, with one reference party", async () => {
  await oneFile({ commands: 60 });
});

Deno.test(
  "a flooded hall answers or says when to come back, and missions go on",
  onLinux,
  async () => {
    await overload({ scale: 1, quotas: false, fileBytes: 2_000_000 });
  },
);

Deno.test("a damaged mission harms no other, and does not flood the log", async () => {
  await damage();
});

Deno.test("a busy hall stops in good order, and leaves no checker behind", onLinux, async () => {
  await drain({ signals: ["SIGINT"], fileBytes: 6_000_000 });
});
