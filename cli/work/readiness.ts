import { basename, isAbsolute, normalize, resolve } from "node:path";
import { GuildError } from "../../protocol/errors.ts";
import { shellWord } from "../../protocol/manifest/connections.ts";
import { entryAt, findProgram, isExecutable, realPath } from "../files/paths.ts";
import { isBuiltIn, type Sandbox } from "../sandbox/kinds.ts";
import { runCommand } from "../sandbox/run.ts";
import { resolveShare } from "../sandbox/share.ts";
import { leadingWords, type Word } from "../sandbox/shell_words.ts";
import { scratch } from "./scratch.ts";

/** A helper's command, and where it runs. */
export interface HelperCommand {
  readonly command: string;
  readonly sandbox: Sandbox;
}

/** What a role's folder holds. A file of the user's with the same name is not what is meant. */
const IN_ROLE_FOLDER = /^(inputs|outputs|BRIEF\.md|QUESTION\.md|mission\.yaml)(\/|$)/;
const INTERPRETER = /^((ba|da|z|k)?sh|python[\d.]*|node|deno|bun|tsx|ruby|perl|php|lua|Rscript)$/;
/** Words that may stand between an interpreter and its script without changing what that is. */
const BEFORE_SCRIPT = /^(run|-[uxAB]|-eux?|--allow-[\w-]+(=.*)?)$/;
const SHEBANG = /^#![ \t]*(?:\/usr\/bin\/env[ \t]+(?:-S[ \t]+)?)?([\w/][\w./+-]*)(?=\s)/;
const SHEBANG_BYTES = 256;
const PROBE_TIMEOUT_MS = 60_000;
const ELSEWHERE = "the command runs in the role's folder";

/**
 * Makes sure that a command can start, since one that cannot would cost its helper a role. A
 * program named by a local path is given its whole path and shown to the sandbox. Throws
 * `invalid_input`, with the cure, for a program or a script that would not be found. What only the
 * shell can work out is left to the shell.
 */
export async function readied(
  given: HelperCommand,
  report: (line: string) => void,
): Promise<HelperCommand> {
  const [program] = leadingWords(given.command);
  if (!program || Deno.build.os === "windows") return given;
  const helper = await withProgram(given, program, report);
  await vetArguments(helper, report);
  return helper;
}

async function withProgram(
  helper: HelperCommand,
  program: Word,
  report: (line: string) => void,
): Promise<HelperCommand> {
  const { text } = program;
  if (isInRoleFolder(text)) return helper;
  const path = text.includes("/") ? localFile(helper, program) : undefined;
  if (path === undefined) {
    // After `||` comes what the user wants done if the program is missing.
    if (!helper.command.includes("||") && !text.startsWith("~")) {
      await expectProgram(helper.sandbox, text);
    }
    return helper;
  }
  let { sandbox } = helper;
  const isHidden = !await passes(sandbox, `test -f ${shellWord(path)}`);
  if (isHidden && !isBuiltIn(sandbox)) {
    throw refusal(`The wrapper does not show ${path}.`, "Mount it there, at the same path.");
  }
  if (isHidden && isBuiltIn(sandbox)) {
    const share = resolveShare(path, { ...sandbox, writable: false, host: sandbox.host() });
    sandbox = { ...sandbox, shares: [...sandbox.shares, share] };
  }
  if (!await passes(sandbox, `test -x ${shellWord(path)}`)) {
    throw refusal(`${text} is not executable.`, `Run: chmod +x ${shellWord(path)}`);
  }
  // In a container, the same path may be another file.
  const interpreter = sandbox.kind === "wrapper" ? undefined : await interpreterOf(path);
  if (interpreter) await expectProgram(sandbox, interpreter, `, which ${text} needs`);
  if (isHidden) {
    report(`Sharing ${path} with the sandbox, read-only. Add --share for any file that it needs.`);
  }
  return { sandbox, command: withPath(helper.command, program, path) };
}

async function expectProgram(sandbox: Sandbox, name: string, why = ""): Promise<void> {
  const [word, isPath] = [shellWord(name), name.includes("/")];
  if (await passes(sandbox, isPath ? `test -f ${word}` : `command -v -- ${word}`)) return;
  const installed = isPath ? fileAt(name) && name : findProgram(name, Deno.env.get("PATH") ?? "");
  if (installed && isBuiltIn(sandbox)) {
    throw refusal(`The sandbox does not show ${installed}${why}.`, `Add --share ${word}`);
  }
  const here = !isPath && !why && fileAt(name);
  throw refusal(
    `There is no program ${name}${sandbox.kind === "wrapper" ? " in the wrapper" : ""}${why}.`,
    here
      ? `For the file in this folder, write ./${name}${
        isExecutable(here) ? "" : `, and run: chmod +x ${word}`
      }`
      : "Install it, or check its spelling.",
  );
}

/** An interpreter cannot do without its script. Any other word may only look like a local file. */
async function vetArguments(helper: HelperCommand, report: (line: string) => void): Promise<void> {
  const { command, sandbox } = helper;
  const [program, ...words] = leadingWords(command);
  const script = INTERPRETER.test(basename(program!.text))
    ? words.find(({ text }) => !BEFORE_SCRIPT.test(text))
    : undefined;
  for (const word of words) {
    const path = isInRoleFolder(word.text) ? undefined : localFile(helper, word);
    if (path === undefined) continue;
    const isShown = await passes(sandbox, `test -f ${shellWord(path)}`);
    const isWhole = /^(\/|~\/)/.test(word.text);
    if (isShown && isWhole) continue;
    const flags = [
      ...isShown || sandbox.kind === "wrapper" ? [] : [`--share ${shellWord(path)}`],
      `--run ${shellWord(withPath(command, word, path))}`,
    ].join(" ");
    const mount = !isShown && sandbox.kind === "wrapper" ? "mount it in the wrapper and " : "";
    const fault = `${word.text} will not be found: ${
      isWhole ? "the sandbox does not show it" : ELSEWHERE
    }.`;
    const cure = `To use ${path}, ${mount}give: ${flags}`;
    if (word === script && !command.includes("||")) throw refusal(fault, cure);
    report(`Warning: your ${fault} ${cure}`);
  }
}

function isInRoleFolder(path: string): boolean {
  return IN_ROLE_FOLDER.test(normalize(path));
}

/** The whole path of the user's file that `word` names, if there is one. */
function localFile({ command, sandbox }: HelperCommand, { text, start }: Word): string | undefined {
  const home = sandbox.kind === "wrapper" ? undefined : Deno.env.get("HOME");
  const path = resolve(home && command.startsWith("~/", start) ? home + text.slice(1) : text);
  return fileAt(path) && path;
}

function fileAt(path: string): Deno.FileInfo | undefined {
  const entry = entryAt(realPath(path));
  return entry?.isFile ? entry : undefined;
}

function withPath(command: string, { text, start, end }: Word, path: string): string {
  return isAbsolute(text)
    ? command
    : command.slice(0, start) + shellWord(path) + command.slice(end);
}

/** The program that a script's first line names. */
export async function interpreterOf(path: string): Promise<string | undefined> {
  // A program may be executable and not readable.
  using file = await Deno.open(path).catch(() => undefined);
  const start = new Uint8Array(SHEBANG_BYTES);
  await file?.read(start);
  return SHEBANG.exec(new TextDecoder().decode(start))?.[1];
}

/** A probe that does not finish proves nothing against the command. */
async function passes(sandbox: Sandbox, command: string): Promise<boolean> {
  await using folder = await scratch();
  const probe = { command, folder: folder.path, network: false, timeoutMs: PROBE_TIMEOUT_MS };
  const { ended, code } = await runCommand(sandbox, probe);
  return ended !== "exit" || code === 0;
}

function refusal(message: string, next: string): GuildError {
  return new GuildError("invalid_input", message, { where: "--run", next });
}
