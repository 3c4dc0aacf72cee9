// A repository with one failing test for each name, and a script that can fix them, for `hire`.
import { scratch } from "../../cli/files/test_scratch.ts";
import { cliWorld } from "./cli.ts";

const RUNNER = `n=0
check() { n=$((n+1)); if [ "$2" = "$3" ]; then echo "ok $n - $1"; else echo "not ok $n - $1"; fi; }
echo "TAP version 13"
check stays 1 1
for file in tests/*.sh; do . "./$file"; done
echo "1..$n"
`;

/** It appends, so work that was done twice shows in the tree. */
export const MEND = 'echo done >> "inputs/repo/values/$GUILDHALL_TASK"';
export const TEST = ["--test", "sh run.sh"];

export function projectOf(names) {
  return Object.fromEntries([
    ["run.sh", RUNNER],
    ...names.flatMap((name) => [
      [`values/${name}`, "open\n"],
      [`tests/${name}.sh`, `check is-${name} "$(tail -n 1 values/${name})" done\n`],
    ]),
  ]);
}

/** `me` works in the repository, whose path has a space. Each name is a row of the `backlog`. */
export async function hiringWorld(names, files = {}) {
  const dir = scratch();
  const world = await cliWorld();
  const repo = dir.at("my repo");
  for (const [path, text] of Object.entries({ ...projectOf(names), ...files })) {
    dir.put({ [`my repo/${path}`]: text });
  }
  dir.put({ "shared/runs": "" });
  const git = (...args) => dir.git("my repo", ...args);
  git("init", "-qb", "main");
  git("add", "-A");
  git("commit", "-qm", "Start");
  const rows = names.map((name) => `${name},Finish ${name},is-${name}\n`);
  const backlog = await world.write("backlog.csv", `id,task,fix\n${rows.join("")}`);
  const shared = dir.at("shared");
  const from = (folder) => world.user("me", { GUILDHALL_START_IN: folder });
  return {
    ...{ world, dir, repo, git, backlog, shared, from, me: from(repo) },
    /** The flags that have `script` do the work. It may write to `$SHARED`. */
    helper: (script) => [
      ...["--share-rw", shared, "--run"],
      `SHARED='${shared}'; printf '%s\\n' "$GUILDHALL_TASK" >> "$SHARED/runs"; ${script}`,
    ],
    /** The task of each start of a helper's command. */
    runs: () => dir.text("shared/runs").split("\n").filter(Boolean).sort(),
    branches: () =>
      git("for-each-ref", "--format=%(refname:short)", "refs/heads/guild").split("\n")
        .filter(Boolean),
    async [Symbol.asyncDispose]() {
      await using _dir = dir;
      await world[Symbol.asyncDispose]();
    },
  };
}

export const outcomesOf = ({ tasks }) => tasks.map(({ id, outcome }) => `${id} ${outcome}`);
