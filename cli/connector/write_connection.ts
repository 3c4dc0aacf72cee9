import { dirname, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { SKILL_FILE } from "../../packaging/layout.ts";
import { GuildError } from "../../protocol/errors.ts";
import {
  type Harness,
  type Launch,
  SERVER_NAME,
  serverEntry,
} from "../../protocol/manifest/connections.ts";
import { fromUtf8, utf8 } from "../../protocol/text/decode.ts";
import { AtomicFile } from "../files/atomic_file.ts";
import { readFile } from "../files/named_file.ts";
import { entryAt, realPath } from "../files/paths.ts";
import type { Variables } from "../sandbox/environment.ts";
import { isTable, JSONC, type Table, TOML } from "./settings_formats.ts";
import { settingsPlaces } from "./settings_places.ts";

const SETTINGS_BYTES = 32 * 1024 * 1024;
const BYTE_ORDER_MARK = "\ufeff";

export interface Written {
  readonly path: string;
  readonly change: "created" | "updated" | "unchanged";
}

/**
 * Adds `connector` to the user's settings of a harness, and installs the skill. Throws
 * `invalid_input`, with nothing written, unless all else in the settings can be kept.
 */
export async function writeConnection(
  harness: Harness,
  connector: Launch,
  variables: Variables = Deno.env.toObject(),
): Promise<Written[]> {
  const { settings, skills } = settingsPlaces(harness, variables);
  const skill = join(skills, "guildhall", "SKILL.md");
  const [oldSettings, oldSkill] = [await textAt(settings), await textAt(skill)];
  const mark = oldSettings?.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : "";
  const edited = withConnector(oldSettings?.slice(mark.length) ?? "", settings, harness, connector);
  return [
    await replace(settings, oldSettings, mark + edited),
    await replace(skill, oldSkill, await Deno.readTextFile(SKILL_FILE)),
  ];
}

function withConnector(text: string, path: string, harness: Harness, connector: Launch): string {
  const format = path.endsWith(".toml") ? TOML : JSONC;
  const read = format.read(text);
  if ("faultyLine" in read) {
    throw leftAlone(path, `is not valid ${format.name} at line ${read.faultyLine}`, "Mend it");
  }
  const tableOf = (value: unknown = {}, what: string): Table => {
    if (isTable(value)) return value;
    throw leftAlone(path, `has something other than named settings ${what}`, "Mend it");
  };
  const { section } = serverEntry(harness, connector);
  const data = tableOf(read.data, "at its top");
  const servers = tableOf(data[section], `under "${section}"`);
  const old = tableOf(servers[SERVER_NAME], `under "${SERVER_NAME}"`);
  const words = [old.command, old.args].flat().filter((word) => typeof word === "string");
  if (Object.keys(old).length > 0 && !words.includes("mcp")) {
    const why = `has a server "${SERVER_NAME}" that is not the connector`;
    throw leftAlone(path, why, "Rename or remove that server");
  }

  const args = [...connector.args, ...ownFlags(words, connector)];
  const { start, defaults } = serverEntry(harness, { ...connector, args });
  const entry = merged({ ...defaults, ...old }, start);
  if (isSame(old, entry)) return text;
  const wanted = { ...data, [section]: { ...servers, [SERVER_NAME]: entry } };
  const edited = format.edit(text, wanted, [section, SERVER_NAME]);
  if (isSame(format.read(edited), { data: wanted })) return edited;
  throw leftAlone(path, "cannot be edited safely", `See that it names "${section}" only once`);
}

/** What the user has added after `mcp`, such as `--share`. */
function ownFlags(words: readonly string[], { args }: Launch): string[] {
  const replaced = ["--hall", ...args.includes("--with") ? ["--with", "--run"] : []];
  return words.slice(words.indexOf("mcp") + 1)
    .filter((word, at, flags) =>
      !replaced.includes(word.split("=")[0]!) && !replaced.includes(flags[at - 1]!)
    );
}

function merged(base: Table, over: Table): Table {
  const result = { ...base };
  for (const [key, value] of Object.entries(over)) {
    const old = base[key];
    if (value === undefined) continue;
    result[key] = isTable(old) && isTable(value) ? merged(old, value) : value;
  }
  return result;
}

/** Compares data alone: a parser's tables may have no prototype. */
function isSame(a: unknown, b: unknown): boolean {
  return isDeepStrictEqual(structuredClone(a), structuredClone(b));
}

/** With its byte order mark, if it has one. */
async function textAt(path: string): Promise<string | undefined> {
  if (!entryAt(path)) return undefined;
  const bytes = await readFile(path, SETTINGS_BYTES);
  const text = fromUtf8(bytes);
  if (text === undefined) throw leftAlone(path, "is not UTF-8", "Save it in UTF-8");
  return utf8(text).length < bytes.length ? BYTE_ORDER_MARK + text : text;
}

async function replace(path: string, old: string | undefined, text: string): Promise<Written> {
  if (old === text) return { path, change: "unchanged" };
  // A link, as into a repository of dotfiles, stays a link.
  const target = realPath(path);
  const mode = entryAt(target)?.mode;
  await Deno.mkdir(dirname(target), { recursive: true });
  await using file = await AtomicFile.beside(target);
  await Deno.writeTextFile(file.path("draft"), text);
  await file.publish("draft", { replace: old !== undefined });
  if (mode && Deno.build.os !== "windows") await Deno.chmod(target, mode & 0o777);
  return { path, change: old === undefined ? "created" : "updated" };
}

function leftAlone(path: string, why: string, cure: string): GuildError {
  return new GuildError("invalid_input", `${path} ${why}, so nothing was written.`, {
    where: path,
    next: `${cure} and run this again, or leave out --write and add the settings by hand.`,
  });
}
