import { Buffer } from "node:buffer";
import type { Variables } from "../sandbox/environment.ts";
import { SHORTEST_SECRET } from "../sandbox/net_policy.ts";
import { NOT_FOUND, type RunResult } from "../sandbox/run.ts";
import type { Tree } from "./inputs.ts";

const SENT_CHARACTERS = 3000;
const COMPLAINT =
  /(?:^|[\s'‘])(\w[\w.+-]{0,63})['’]?: (?:not found|command not found|No such file)/g;

/**
 * The end of a log, without what the scanner could not know for a secret: the values of the
 * variables that the runner passed in, and the rest of a token or key whose start was cut off.
 */
export function tailToSend(tail: string, variables: Variables = {}): string {
  let text = tail.trimEnd();
  if (text.length > SENT_CHARACTERS) {
    text = text.slice(-SENT_CHARACTERS).replace(/^\S{0,500}\s*/, "…");
  }
  for (const [name, value] of Object.entries(variables)) {
    for (const line of value.split(/\r?\n/).filter(({ length }) => length >= SHORTEST_SECRET)) {
      text = text.replaceAll(line, () => `($${name} is withheld)`);
    }
  }
  return text.replace(/^[^]*-----END [A-Z ]*PRIVATE KEY[A-Z ]*-----/, "(a private key is withheld)")
    .toWellFormed();
}

/** How tools say that a machine lacks something. The group, if there is one, names the thing. */
const WANTS: readonly (readonly [what: string, complaint: RegExp])[] = [
  ["the module", /No module named '?([\w.]{1,80})/],
  ["the module", /Cannot find (?:module|package) '((?:@[\w.-]{1,80}\/)?\w[\w.-]{0,80})/],
  [
    "the module",
    /(?:no required module provides|missing go.sum entry for module providing) package ([\w./-]{1,120})/,
  ],
  [
    "the module",
    /no matching package named `([\w-]{1,80})`|cannot load such file -- ([\w/-]{1,80})/,
  ],
  ["the library", /error while loading shared libraries: ([\w.+-]{1,80})/],
  [
    "the network",
    /EAI_AGAIN|ENOTFOUND|ENETUNREACH|[Nn]etwork is unreachable|[Tt]emporary failure in name resolution|Could not resolve host|dial tcp: lookup|dns error/,
  ],
  ["room on the disk", /No space left on device/],
];

/**
 * What a failed command says that it lacks. A helper's code can print any complaint, so this counts
 * against the runner only if the unpatched tree makes the same one.
 */
export function lackingResource({ code, tail }: RunResult): string | undefined {
  for (const [what, complaint] of code === 0 ? [] : WANTS) {
    const found = complaint.exec(tail);
    if (found) return [what, ...found.slice(1).filter((name) => name)].join(" ");
  }
  return undefined;
}

/**
 * The program for want of which a command failed, if that is the runner's trouble. A helper's code
 * can print any complaint, so the requester's own command or files must name the program, and the
 * sandbox must really lack it.
 */
export async function lackingProgram(
  { ended, code, tail }: RunResult,
  command: string,
  inputs: ReadonlyMap<string, Tree>,
  run: (command: string) => Promise<RunResult>,
): Promise<string | undefined> {
  const name = ended === "exit" && code === NOT_FOUND && [...tail.matchAll(COMPLAINT)].at(-1)?.[1];
  if (!name) return undefined;
  const word = new RegExp(`(?<![\\w./-])${name.replace(/[.+]/g, "\\$&")}(?![\\w./-])`);
  const isNamed = word.test(command) ||
    [...inputs.values()].some(({ files }) =>
      files.some(({ bytes }) => word.test(Buffer.from(bytes).toString("latin1")))
    );
  return isNamed && (await run(`command -v ${name}`)).code !== 0 ? name : undefined;
}
