import assert from "node:assert/strict";
import { sandboxTest } from "../../tests/support/sandbox.ts";
import { chooseSandbox } from "../sandbox/sandbox.ts";
import { TestTree } from "./tree.ts";
import { WorkspacePool } from "./workspace_pool.ts";

sandboxTest("a workspace that is lent alone has no run beside it", async () => {
  const sandbox = await chooseSandbox({ sandbox: true, secrets: [] });
  await using pool = new WorkspacePool({ sandbox }, 3);
  const site = { key: "", tree: new TestTree(new Map(), ""), command: { run: "sleep 0.1" } };
  const { signal } = new AbortController();
  const order = [];
  const run = () => pool.run(site, new Map(), signal, 60_000).then(() => order.push("run"));
  const alone = () =>
    pool.alone(site, signal, async (workspace) => {
      order.push("from");
      await workspace.runPlain({ run: "sleep 0.2", timeoutMs: 60_000 }, new Map(), signal);
      order.push("to");
    });
  await Promise.all([run(), alone(), alone(), run()]);
  assert.deepEqual(order, ["run", "from", "to", "from", "to", "run"]);
});
