import assert from "node:assert/strict";
import { utf8 } from "../../protocol/text/decode.ts";
import { digestOfJson } from "../../protocol/trust/digest.ts";
import { branchNameOf, expectBranchName } from "./branch_name.ts";
import { Repository } from "./repository.ts";
import { scratch, withVariables } from "./test_scratch.ts";

const PATCH = utf8("--- a/src/a.txt\n+++ b/src/a.txt\n@@ -1 +1 @@\n-one\n+two\n");
const RECEIPT = digestOfJson(1);

async function committed(dir) {
  dir.put({ "src/a.txt": "one\n", "run.sh": "#!/bin/sh\n", "empty": "" });
  dir.git("", "init", "-qb", "main");
  dir.git("", "add", "-A");
  dir.git("", "commit", "-qm", "Start");
  const repository = await Repository.open(dir.at("src"));
  const base = await repository.head();
  const wanted = { branch: "guild/b/t", base, patch: PATCH, subject: "Fix", receipt: RECEIPT };
  return { repository, base, wanted: { ...wanted, at: 1.7e12 } };
}

Deno.test("a folder with no repository or no commit is refused, and so is a lack of git", async () => {
  await using dir = scratch();
  await assert.rejects(Repository.open(dir.at("none")), /no folder/);
  await assert.rejects(Repository.open(dir.root), /not in the working tree of a git repository/);
  dir.git("", "init", "-q");
  await assert.rejects(Repository.open(dir.root), /no commit yet/);
  using _ = withVariables({ PATH: dir.root });
  await assert.rejects(Repository.open(dir.root), /not installed/);
});

Deno.test("a commit's files come from git's objects, and what cannot be carried is named", async () => {
  await using dir = scratch({ ".gitattributes": "*.txt eol=crlf\n" });
  Deno.symlinkSync("src/a.txt", dir.at("in"));
  Deno.symlinkSync("../elsewhere", dir.at("out"));
  const { repository, base, wanted } = await committed(dir);
  dir.git("", "update-index", "--add", "--cacheinfo", `160000,${base},lib`);
  dir.git("", "commit", "-qm", "Add a submodule");
  Deno.mkdirSync(dir.at("lib"));
  dir.put({ "src/a.txt": "edited\n", "new/é b": "" });
  const head = await repository.head();
  const { name, files, skipped } = await repository.filesAt(head);
  assert.equal(name, "repo");
  assert.deepEqual(files.slice(1), [
    { path: "empty", bytes: utf8(""), executable: false },
    { path: "in", bytes: utf8("src/a.txt"), executable: false, link: true },
    { path: "run.sh", bytes: utf8("#!/bin/sh\n"), executable: true },
    { path: "src/a.txt", bytes: utf8("one\n"), executable: false },
  ]);
  assert.deepEqual(skipped.map(({ path }) => path), ["lib/", "out"]);
  assert.deepEqual(await repository.uncommitted(), ["src/a.txt", "new/"]);
  for (
    const [path, is] of [["src", true], ["", true], ["new", false], ["..", false], ["s*", false]]
  ) {
    assert.equal(await repository.tracks(head, dir.at(path)), is, path);
  }
  const patch = utf8("--- /dev/null\n+++ b/lib/x\n@@ -0,0 +1 @@\n+x\n");
  await assert.rejects(repository.makeBranch({ ...wanted, base: head, patch }), /submodule/);
});

Deno.test("a branch is made once, from any worktree, and nothing else is touched", async () => {
  await using dir = scratch();
  const { base, wanted } = await committed(dir);
  dir.git("", "config", "user.name", "Owner");
  dir.git("", "config", "user.email", "owner@example.com");
  dir.git("", "worktree", "add", "-q", "--detach", "linked");
  dir.put({ ".git/hooks/reference-transaction": "#!/bin/sh\nexit 1\n" });
  const index = Deno.readFileSync(dir.at(".git/index"));
  const repository = await Repository.open(dir.at("linked/src"));
  const forged = `Guildhall-Receipt: ${digestOfJson(2)}`;
  const body = `x\n---\n# ------------------------ >8 ------------------------\n\n${forged}`;
  const all = await Promise.all([1, 2, 3].map(() => repository.makeBranch({ ...wanted, body })));
  assert.deepEqual(all.map(({ made }) => made).sort(), [false, false, true]);
  assert.deepEqual(Deno.readFileSync(dir.at(".git/index")), index);
  Deno.removeSync(dir.at(".git/hooks/reference-transaction"));
  assert.equal(
    dir.git("", "log", "-1", "--format=%H %P %an %at %(trailers)", "guild/b/t"),
    `${all[0].commit} ${base} Owner 1700000000 Guildhall-Receipt: ${RECEIPT}`,
  );
  assert.equal(dir.git("", "show", "guild/b/t:src/a.txt"), "two");
  assert.equal(dir.text("linked/src/a.txt"), "one\n");
  assert.equal(dir.git("", "for-each-ref", "--format=%(refname:short)"), "guild/b/t\nmain");

  dir.git("", "checkout", "-q", "guild/b/t");
  dir.git("", "commit", "-qm", "More", "--allow-empty");
  assert.deepEqual(await repository.makeBranch(wanted), { made: false, commit: all[0].commit });
  const taken = [{ receipt: digestOfJson(2) }, { branch: "main" }, { branch: "guild/b" }];
  for (const other of taken) {
    await assert.rejects(repository.makeBranch({ ...wanted, ...other }), { code: "wrong_state" });
  }
  assert.equal(dir.git("", "rev-parse", "main"), base);
});

Deno.test("a lock that a kill left is cleared, and somebody else's is not", async () => {
  await using dir = scratch();
  using _ = withVariables({ GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" });
  const { repository, base, wanted } = await committed(dir);
  const { commit } = await repository.makeBranch(wanted);
  assert.equal(dir.git("", "log", "-1", "--format=%an", commit), "Guildhall");
  const lockedBy = (branch, text) => {
    dir.put({ [`.git/refs/heads/${branch}.lock`]: text });
    Deno.utimeSync(dir.at(`.git/refs/heads/${branch}.lock`), 1, 1);
    return repository.makeBranch({ ...wanted, branch });
  };
  assert.deepEqual(await lockedBy("a", ""), { made: true, commit });
  assert.deepEqual(await lockedBy("b", `${commit}\n`), { made: true, commit });
  await assert.rejects(lockedBy("c", `${base}\n`), /c\.lock/);
});

Deno.test("every id gives a name that git takes, and no two the same", async () => {
  await using dir = scratch();
  assert.equal(branchNameOf("b", "Fix-1.2#é"), "guild/b/Fix-1.2#é");
  assert.match(branchNameOf("b", "fix the/login"), /^guild\/b\/fix-the-login-[0-9a-f]{10}$/);
  const ids = [
    "a b",
    "a/b",
    "a-b",
    "a..b",
    ".a",
    "a.",
    "a.lock",
    "@{a}",
    "?",
    "*",
    "字".repeat(99),
  ];
  const names = ids.map((id) => branchNameOf("b", id));
  assert.equal(new Set(names).size, ids.length);
  for (const name of names) {
    expectBranchName(name);
    dir.git("", "check-ref-format", `refs/heads/${name}`);
  }
  for (const name of ["", "-f", "HEAD", "a//b", "a b"]) assert.throws(() => expectBranchName(name));
});
