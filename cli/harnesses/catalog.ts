import { join } from "node:path";
import { parseDocument } from "yaml";
import * as z from "zod";
import { invalid } from "../../protocol/errors.ts";
import { shellWord } from "../../protocol/manifest/connections.ts";
import { parse } from "../../protocol/parse.ts";
import { decodeText } from "../../protocol/text/decode.ts";
import { readFile } from "../files/named_file.ts";
import { entryAt } from "../files/paths.ts";
import { Home } from "../home/home.ts";
import { claude } from "./claude.ts";
import { codex } from "./codex.ts";
import { gemini } from "./gemini.ts";
import type { Harness } from "./harness.ts";
import { opencode } from "./opencode.ts";
import { pi } from "./pi.ts";
import { APIS } from "./providers.ts";

export const BUILT_IN = { claude, codex, gemini, opencode, pi };
export const BUILT_IN_NAMES = Object.keys(BUILT_IN) as (keyof typeof BUILT_IN)[];

export const HARNESS_FILE = "harnesses.yaml";
const FILE_BYTES = 65_536;

const Name = z.string().regex(/^[a-z][a-z\d_-]{0,39}$/, "must be a short name in lower case");
const Variable = z.string().regex(
  /^[A-Z_][A-Z\d_]{0,99}$/,
  "must be the name of a variable, such as MY_API_KEY, and not its value",
);
const Text = z.string().min(1).max(4000);

export const HarnessEntry = z.strictObject({
  program: z.string().regex(/^[\w.+-]{1,100}$/, "must be the name of a program on the PATH")
    .describe("A name on your PATH, shared with its interpreter. It must answer `--version`."),
  install: Text.optional().describe("The command to suggest when the program is missing."),
  share: z.array(Text).max(50).optional().describe("More for the sandbox, as `--share` takes it."),
  providers: z.record(
    Name,
    z.strictObject({
      keys: z.array(Variable).min(1).max(10),
      url: z.url({ protocol: /^https?$/, error: "must be an address that begins with https://" }),
      urlVariable: Variable.optional(),
      api: z.enum(APIS).optional(),
      advice: Text.optional(),
    }),
  ).refine((providers) => Object.keys(providers).length > 0, "is empty; add a provider").describe(
    "By name, each with `keys` (variables that may hold the credential) and `url`. One may add " +
      "`urlVariable` for a gateway, `advice` on getting a key, and `api` (`anthropic`, `openai` " +
      "or `gemini`) to have the key tried first.",
  ),
  env: z.record(z.string().regex(/^[A-Za-z_]\w*$/, "must be a variable's name"), z.string())
    .optional().describe("Variables to set in the sandbox."),
  setAside: z.array(z.string().regex(/^\/?[^/*]+$/, "must be NAME or /NAME, with no * or folder"))
    .max(50).optional().describe(
      "What to rename while it runs: `NAME` at any depth, or `/NAME` at the top of the folder.",
    ),
  command: Text.describe(
    "Run by the shell, with `GUILDHALL_PROMPT`, `GUILDHALL_MODEL`, `GUILDHALL_PROVIDER` and " +
      "`GUILDHALL_BASE_URL`.",
  ),
  read: z.enum(BUILT_IN_NAMES).optional().describe(
    "The preset whose form of output it prints. Without one, write `usage.json`, and end a " +
      "failure with a line that gives the provider's error.",
  ),
});

/** The built-in harnesses and the user's own, which replace any of the same name. */
export async function knownHarnesses(
  home: string = new Home().folder,
): Promise<Map<string, Harness>> {
  const path = join(home, HARNESS_FILE);
  const entries = entryAt(path)
    ? parse(z.record(Name, HarnessEntry), await dataIn(path), path)
    : {};
  const own = Object.entries(entries).map(([name, entry]) => [name, harnessOf(entry)] as const);
  return new Map([...Object.entries(BUILT_IN), ...own]);
}

async function dataIn(path: string): Promise<unknown> {
  const text = decodeText(await readFile(path, FILE_BYTES))?.text;
  const refuse = (message: string): never => {
    throw invalid(path, [{ where: HARNESS_FILE, message }]);
  };
  // Every value is text, so `QUIET: 1` needs no quotes.
  const document = parseDocument(text ?? refuse("is not text; save it in UTF-8"), {
    schema: "failsafe",
  });
  // The rest of the message quotes the file, in which the user may have put a key.
  for (const { message } of document.errors) refuse(message.split(":\n")[0]!);
  try {
    return document.toJS() || {};
  } catch (error) {
    return refuse((error as Error).message);
  }
}

function harnessOf({ command, read, ...entry }: z.infer<typeof HarnessEntry>): Harness {
  return {
    ...entry,
    command: ({ provider, model = "", url }) =>
      `export GUILDHALL_PROVIDER=${provider} GUILDHALL_MODEL=${shellWord(model)} ` +
      `GUILDHALL_BASE_URL=${shellWord(url)}\n${command}`,
    read: read && BUILT_IN[read].read,
    show: read && BUILT_IN[read].show,
  };
}
