import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { git, type GitOutput, tryGit } from "./git_command.ts";
import { RECEIPT_TRAILER } from "./git_commit.ts";
import { entryAt } from "./paths.ts";

/** Git holds a branch's lock for well under a millisecond. One this old has lost its process. */
const STALE_LOCK_MS = 2000;

/** The commit at a branch's tip, if there is such a branch. */
export async function tipOf(root: string, branch: string): Promise<string | undefined> {
  const { code, text } = await tryGit(root, ["show-ref", "--verify", "-s", `refs/heads/${branch}`]);
  return code === 0 ? text : undefined;
}

/** The commit that has each receipt's trailer, among those that `git log` lists for `args`. */
export async function receiptsIn(
  root: string,
  args: readonly string[],
  paths: readonly string[] = [],
): Promise<Map<string, string>> {
  const format = `--format=%H %(trailers:key=${RECEIPT_TRAILER},valueonly,unfold,separator=%x20)`;
  const { text } = await git(root, ["log", "--no-show-signature", format, ...args, "--", ...paths]);
  return new Map(
    text.split("\n").flatMap((line) => {
      const [commit, ...receipts] = line.trim().split(" ");
      return receipts.map((receipt) => [receipt, commit!]);
    }),
  );
}

/**
 * Moves a branch to `to` if it is at `from`, or absent where there is no `from`, in one atomic step.
 * A lock that a killed call left behind is cleared.
 */
export async function moveBranch(
  root: string,
  branch: string,
  { from = "", to }: { readonly from?: string; readonly to: string },
): Promise<GitOutput> {
  const ref = `refs/heads/${branch}`;
  const update = (): Promise<GitOutput> =>
    tryGit(root, ["update-ref", "--no-deref", "-m", "guildhall", ref, to, from]);
  const first = await update();
  if (first.code === 0 || !first.said.includes(".lock")) return first;
  const { text } = await git(root, ["rev-parse", "--git-path", `${ref}.lock`]);
  await clearOwnLock(root, resolve(root, text));
  return await update();
}

/** A lock is ours if it names a commit with a receipt, or was left before it named any. */
async function clearOwnLock(root: string, path: string): Promise<void> {
  using lock = await Deno.open(path).catch(() => undefined);
  if (!lock) return;
  // Of two processes that find the same lock, the second must not remove the first one's new lock.
  await lock.lock(true);
  const { ino, mtime } = await lock.stat();
  await sleep(Math.min(STALE_LOCK_MS, Math.max(0, Number(mtime) + STALE_LOCK_MS - Date.now())));
  const named = (await Deno.readTextFile(path).catch(() => "")).trim();
  const isOurs = named === "" || /^[0-9a-f]{40,64}$/.test(named) &&
      await receiptsIn(root, ["-1", named]).then(({ size }) => size > 0, () => false);
  if (isOurs && entryAt(path)?.ino === ino) await Deno.remove(path);
}
