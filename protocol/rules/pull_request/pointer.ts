import * as z from "zod";
import { isRefusal } from "../../errors.ts";
import { GitCommit } from "../../mission/names.ts";
import { parse, parseJson } from "../../parse.ts";
import { utf8 } from "../../text/decode.ts";
import { readText, type Unreadable, unreadable } from "../file_text.ts";
import { PULL_REQUEST_LIMITS, type PullRequestRule, Repo } from "./rule.ts";
import type { Output } from "../rule.ts";

/** What the helper delivers. It is a file of the submission, so the helper signs the head. */
const Pointer = z.strictObject({
  repo: Repo,
  number: z.int().min(1).max(2 ** 31 - 1),
  head: GitCommit,
});
export type Pointer = z.infer<typeof Pointer>;

/** The pull request that `output` names, or why it names none that `rule` could accept. */
export function readPointer(
  rule: PullRequestRule,
  output: Output,
): { readonly ok: true; readonly pointer: Pointer } | Unreadable {
  const file = output.name;
  const malformed = (problem: string): Unreadable =>
    unreadable(
      "bad_pointer",
      { file },
      `${problem}. It must be JSON such as { "repo": "${rule.repo}", "number": 12, "head": ` +
        `"the whole hash of the last commit" }.`,
    );
  if (output.bytes.length > PULL_REQUEST_LIMITS.pointerBytes) {
    return malformed(`the file is over ${PULL_REQUEST_LIMITS.pointerBytes} bytes`);
  }
  const read = readText(output);
  if (!read.ok) return read;
  let pointer: Pointer;
  try {
    pointer = parse(Pointer, parseJson(utf8(read.text), file), file);
  } catch (error) {
    if (!isRefusal(error, "invalid_input")) throw error;
    const [first] = error.problems ?? [];
    return malformed(first ? `${first.where}: ${first.message}` : "the file is not JSON");
  }
  if (pointer.repo.toLowerCase() === rule.repo.toLowerCase()) return { ok: true, pointer };
  return unreadable(
    "wrong_repository",
    { file, field: "repo", expected: rule.repo, found: pointer.repo },
    `the pull request must go to ${rule.repo}, not ${pointer.repo}. Name the repository that it ` +
      "asks to change, as the pact spells it, and not your fork.",
  );
}
