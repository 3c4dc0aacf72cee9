import assert from "node:assert/strict";
import { cliWorld, until } from "../support/cli.ts";
import { NOTE_MISSION } from "../support/hall.ts";
import { gate, HELLO } from "../support/helpers.ts";

Deno.test("logs follows a try's command and its rule, and keeps them after it", async () => {
  await using world = await cliWorld();
  const user = world.user("User", { MY_TOKEN: "not-for-the-log" });
  const rules = [{ rule: "command", run: "echo checking; grep hello note.md" }];
  const roles = { writer: { skills: ["writing"], outputs: { "note.md": rules } } };
  await Deno.writeTextFile(world.path("m.json"), JSON.stringify({ ...NOTE_MISSION, roles }));
  const command = `echo "with $MY_TOKEN"; ${gate(world.path("go"))}; ${HELLO}; ` +
    `echo '{"costUsd": 0.75}' > usage.json`;
  const trying = user.spawn("try", "m.json", "--no-sandbox", "--budget", "0.5", "--run", command);
  const [, mission] = await until(
    () => /guildhall logs (\w+) -f/.exec(trying.stderr),
    () => trying,
  );

  const following = user.spawn("logs", mission, "-f");
  await until(() => following.stdout.includes("with (MY_TOKEN is withheld)"), () => following);
  assert.match(following.stdout, /^== writer, attempt 1, try 1, [\d-]+ [\d:]+: running\n/);
  await Deno.writeTextFile(world.path("go"), "");
  await until(
    () => /command rule, attempt 1, try 1, .*: exit 0/.test(following.stdout),
    () => following,
  );
  await until(() => trying.ended, () => trying);
  assert.match(trying.stderr, /The budget of \$0\.50 is spent/);
  assert.match(trying.stderr, /by the helper's own word: \$0\.75/);
  assert.match(trying.stdout, /The mission is completed/);

  const { runs } = await user.ok("logs", mission);
  assert.deepEqual(runs.map(({ kind, code, output }) => [kind, code, output]), [
    ["work", 0, "with (MY_TOKEN is withheld)\n"],
    ["rule", 0, "checking\nhello\n"],
  ]);
});
