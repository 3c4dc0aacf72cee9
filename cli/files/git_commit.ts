import { Buffer } from "node:buffer";
import type { Digest } from "../../protocol/trust/digest.ts";
import { modeOf } from "./diff_file.ts";
import { git, tryGit } from "./git_command.ts";
import type { TreeChanges } from "./git_tree.ts";

export const RECEIPT_TRAILER = "Guildhall-Receipt";
const FALLBACK_IDENTITY = "Guildhall <guildhall@guildhall.invalid>";
const SUBJECT_CHARS = 100;
/** `git fast-import` builds on a named branch. This one is dropped before it is ever written. */
const UNWRITTEN_REF = "refs/guildhall/unwritten";
/** A line that git or a forge could take for a trailer, or for the end of the message. */
const SPECIAL_LINE = /^(?=\s*\w+-[\w-]*\s*:|---|.*-- >8 --)/gm;

/** `Name <address>` */
export interface Identities {
  readonly author: string;
  readonly committer: string;
}

export interface NewCommit {
  readonly parent: string;
  readonly changes: TreeChanges;
  readonly message: string;
  /** In milliseconds. */
  readonly at: number;
}

/** The user's, where they have set one. Git's guess from the machine's name is not taken. */
export async function identitiesIn(root: string): Promise<Identities> {
  const ask = async (name: string): Promise<string> => {
    const { text } = await tryGit(root, ["var", name], { settings: ["user.useConfigOnly=true"] });
    return /^.*>/.exec(text)?.[0] ?? FALLBACK_IDENTITY;
  };
  const [author, committer] = await Promise.all(
    ["GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"].map(ask),
  );
  return { author: author!, committer: committer! };
}

/** A message whose only trailer is the receipt's, whatever `subject` and `body` hold. */
export function messageOf(subject: string, body: string | undefined, receipt: Digest): string {
  const line = [...subject.replace(/[\s\p{Cc}]+/gu, " ").trim() || "Apply an accepted patch"];
  const title = line.length > SUBJECT_CHARS ? [...line.slice(0, SUBJECT_CHARS - 1), "…"] : line;
  const text = [title.join(""), body?.replace(/\r\n?/g, "\n").replace(/[^\P{Cc}\n\t]/gu, "").trim()]
    .filter(Boolean).join("\n\n");
  return `${text.replace(SPECIAL_LINE, "> ")}\n\n${RECEIPT_TRAILER}: ${receipt}\n`;
}

/** Stores a commit, and moves no branch. The same arguments give the same commit. */
export async function writeCommit(
  root: string,
  { author, committer }: Identities,
  { parent, changes, message, at }: NewCommit,
): Promise<string> {
  const when = `${Math.floor(at / 1000)} +0000`;
  const data = (
    bytes: Uint8Array,
  ): (string | Uint8Array)[] => [`data ${bytes.length}\n`, bytes, "\n"];
  const parts = [
    `commit ${UNWRITTEN_REF}\nmark :1\nauthor ${author} ${when}\ncommitter ${committer} ${when}\n`,
    ...data(Buffer.from(message)),
    `from ${parent}\n`,
    // Deletions come first, since a file may give way to a folder.
    ...[...changes].flatMap(([path, file]) => file ? [] : `D ${quoted(path)}\n`),
    ...[...changes].flatMap(([path, file]) =>
      file ? [`M ${modeOf(file)} inline ${quoted(path)}\n`, ...data(file.bytes)] : []
    ),
    `\nget-mark :1\nreset ${UNWRITTEN_REF}\n\ndone\n`,
  ];
  const input = Buffer.concat(
    parts.map((part) => typeof part === "string" ? Buffer.from(part) : part),
  );
  const settings = ["core.ignoreCase=false"];
  return (await git(root, ["fast-import", "--quiet", "--done"], { input, settings })).text;
}

function quoted(path: string): string {
  return `"${path.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
}
