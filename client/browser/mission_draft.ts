import { isCollection, isNode, isPair, LineCounter, parseDocument } from "yaml";
import { GuildError, invalid, type Problem } from "../../protocol/errors.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { parseMissionYaml } from "../../protocol/mission/mission_yaml.ts";
import { formatPath, quote } from "../../protocol/parse.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import type { Files, Opened } from "../hire/input_sources.ts";
import { prepare, type Prepared } from "../hire/prepare.ts";
import { withWeaknesses } from "../hire/weaknesses/mod.ts";
import { personsAgent } from "./person.ts";
import type { ScanMode } from "../../protocol/safety/mode.ts";

/** The form is checked as the person types, on the page's own thread. */
const TRIALS_MS = 500;

/** A mission as the form has it: some fields, its files, and the rest of a mission file as YAML. */
export interface MissionDraft {
  readonly title: string;
  readonly goal: string;
  readonly select: string;
  readonly presign: boolean;
  /** Whether the files' email addresses and phone numbers are public already. */
  readonly contactsPublic: boolean;
  readonly yaml: string;
  /** A path with a slash is a file in a folder. */
  readonly files: readonly { readonly path: string; readonly content: string | Blob }[];
  /** What each site served, once the person has had it read. */
  readonly declarations?: Readonly<Record<string, unknown>>;
}

/** A fault, with the line of the YAML that holds it if one does. */
export type LineProblem = Problem & { readonly line?: number };

/** With neither `prepared` nor `faults`, some site's declaration has yet to be read. */
export interface CheckedDraft {
  readonly prepared?: Prepared;
  readonly faults?: readonly LineProblem[];
  /** The sites whose declarations it needs. */
  readonly sites?: readonly string[];
}

const UNREAD = "The site's declaration has not been read.";

/** Makes every check that posting would. It sends nothing, so a half-typed site is never called. */
export async function checkDraft(draft: MissionDraft, scan?: ScanMode): Promise<CheckedDraft> {
  const sites = new Set<string>();
  try {
    return { prepared: await prepareDraft(draft, scan, sites), sites: [...sites] };
  } catch (error) {
    if (!(error instanceof GuildError)) throw error;
    const { problems, where = "", message, next } = error;
    const lines = linesOf(draft.yaml);
    const faults = (problems ?? [{ where, message: `${message} ${next}` }])
      .filter(({ message }) => !message.startsWith(UNREAD))
      .map((fault) => ({ ...fault, line: lineOf(fault.where, lines) }));
    return { faults: faults.length > 0 ? faults : undefined, sites: [...sites] };
  }
}

export async function readDeclarations(
  sites: readonly string[],
): Promise<MissionDraft["declarations"]> {
  const { readDeclaration } = await import("./site_reader.ts");
  return Object.fromEntries(
    await Promise.all(sites.map(async (site) => [site, await readDeclaration(site)])),
  );
}

/** Posts the draft with the browser's key, and gives the mission's id. */
export async function postDraft(draft: MissionDraft, scan?: ScanMode): Promise<string> {
  const prepared = await prepareDraft(draft, scan);
  return (await (await personsAgent()).post(prepared)).mission;
}

/** Notes in `sites` each one whose declaration it asks for. */
async function prepareDraft(
  draft: MissionDraft,
  scan?: ScanMode,
  sites = new Set<string>(),
): Promise<Prepared> {
  const { title, goal, select, presign, files } = draft;
  const fields = { title, goal, select, presign };
  const parsed = parseMissionYaml(utf8(draft.yaml));
  if (typeof parsed !== "object" || parsed === null || Array.isArray(parsed)) {
    throw invalid("The mission", [{
      where: "roles",
      message: "is missing; start from an example",
    }]);
  }
  const twice = Object.keys(fields).filter((field) => Object.hasOwn(parsed, field));
  if (twice.length > 0) {
    const message = "has a field of its own on this form; remove it from the YAML";
    throw invalid("The mission", twice.map((where) => ({ where, message })));
  }
  const { inputs = [], ...rest } = parsed as { inputs?: unknown };
  const named = [inputs].flat();
  const taken = new Set([...named.map(pathOf), ...samplesIn(rest)]);
  const attached = [...new Set(files.map(({ path }) => path.split("/")[0]!))]
    .filter((path) => !taken.has(path))
    .map((path) => ({ path, public: draft.contactsPublic ? ["email", "phone"] : [] }));
  return await prepare(
    { ...rest, ...fields, inputs: [...named, ...attached] },
    filesOf(draft, sites),
    { scan },
  ).then((prepared) => withWeaknesses(prepared, { withinMs: TRIALS_MS }));
}

function pathOf(source: unknown): unknown {
  const path = (source as { path?: unknown } | null)?.path ?? source;
  return typeof path === "string" ? path.replace(/^\.\//, "") : path;
}

/** What the YAML names as hidden samples, which must not go out as inputs too. */
function samplesIn(value: unknown): unknown[] {
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, field]) =>
    key === "sealed" ? [field].flat().map(pathOf) : samplesIn(field)
  );
}

function filesOf(draft: MissionDraft, sites: Set<string>): Files {
  return {
    declaration(site): Promise<unknown> {
      sites.add(site);
      const read = draft.declarations?.[site];
      return read === undefined
        ? Promise.reject(new GuildError("invalid_input", UNREAD, { next: "Read it first." }))
        : Promise.resolve(read || {});
    },
    async open(given, exclude = []): Promise<Opened> {
      const name = pathOf(given) as string;
      const bytesOf = async (content: string | Blob): Promise<Uint8Array> =>
        new Uint8Array(await new Blob([content]).arrayBuffer());
      const refuse = (message: string, next: string): never => {
        throw new GuildError("invalid_input", message, { next });
      };
      if (exclude.length > 0) {
        refuse("The form cannot exclude files.", "Remove them from its list.");
      }
      const file = draft.files.find(({ path }) => path === name);
      if (file) return { kind: "file", name, bytes: await bytesOf(file.content) };
      const inside = draft.files.filter(({ path }) => path.startsWith(`${name}/`));
      if (inside.length === 0) refuse(`No file ${quote(name)} is attached.`, "Add it under Files.");
      const files = await Promise.all(inside.map(async ({ path, content }) => (
        { path: path.slice(name.length + 1), bytes: await bytesOf(content), executable: false }
      )));
      return { kind: "folder", name, files, skipped: [] };
    },
  };
}

/** The line of each place in the YAML, by the name that a fault gives it. */
function linesOf(yaml: string): Map<string, number> {
  const lineCounter = new LineCounter();
  const lines = new Map<string, number>();
  const walk = (node: unknown, path: PropertyKey[]): void => {
    if (!isCollection(node) || path.length > 12) return;
    node.items.forEach((item, index) => {
      const [key, start, value] = isPair(item)
        ? [String(item.key), item.key, item.value]
        : [index, item, item];
      if (isNode(start) && start.range) {
        lines.set(formatPath([...path, key]), lineCounter.linePos(start.range[0]).line);
      }
      walk(value, [...path, key]);
    });
  };
  if (yaml.length <= LIMITS.missionFileBytes) {
    walk(parseDocument(yaml, { lineCounter }).contents, []);
  }
  return lines;
}

/** A field that is missing has no line, so it takes that of what should hold it. */
function lineOf(where: string, lines: Map<string, number>): number | undefined {
  const stated = /^line (\d+)/.exec(where)?.[1];
  if (stated) return Number(stated);
  return [...lines].findLast(([place]) =>
    where.startsWith(place) && /^([.[]|$)/.test(where.slice(place.length))
  )?.[1];
}
