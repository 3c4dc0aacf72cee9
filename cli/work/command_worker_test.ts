import assert from "node:assert/strict";
import { scratch } from "../files/test_scratch.ts";
import { CommandWorker } from "./command_worker.ts";

Deno.test("a repository that cannot be cloned fails the try, and is not waited for as a hall is", async () => {
  await using dir = scratch({ "plain/a.txt": "no repository" });
  const inputs = [{ kind: "git", name: "code", url: dir.at("plain"), commit: "1".repeat(40) }];
  const job = { mission: "mission", role: { name: "coder" }, posting: { inputs } };
  const { perform } = new CommandWorker({
    sandbox: { kind: "none" },
    allowGit: [dir.root],
    root: dir.at("work"),
    command: "true",
    report() {},
  });
  assert.match((await perform(job, new AbortController().signal)).failure, /cannot clone commit/);
});
