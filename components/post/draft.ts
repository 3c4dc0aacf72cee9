import { isRefusal } from "../../protocol/errors.ts";
import { parseMissionYaml } from "../../protocol/mission/mission_yaml.ts";
import { utf8 } from "../../protocol/text/decode.ts";

/** The keys and indexes that lead to a value of a mission file. */
export type Path = readonly (string | number)[];
export type Mapping = Readonly<Record<string, unknown>>;

export interface Attachment {
  /** A path with a slash is a file in a folder. */
  readonly path: string;
  readonly content: string | Uint8Array<ArrayBuffer>;
  /** Only on an example's file. It is `leftover` once the person has brought files of their own. */
  readonly example?: "offered" | "leftover" | "kept";
}

/** An example as the hall offers it. */
export interface Example {
  readonly name: string;
  readonly yaml: string;
  readonly files: readonly Attachment[];
  /** Its prose as it reads for anybody's data, in which `{file}` stands for the file's name. */
  readonly general: readonly (readonly [Path, string])[];
}

/** A mission on its way to be posted. The YAML is the whole of it, and the form only edits that. */
export interface Draft {
  /** The mission's id follows from this, so a hall takes one draft only once. */
  readonly id: string;
  readonly yaml: string;
  readonly files: readonly Attachment[];
  /** What it began as. */
  readonly example: Omit<Example, "files">;
  /** What each site served, once the person has had it read. */
  readonly declarations?: Readonly<Record<string, unknown>>;
  /** Whether it has been sent just as it is now, though perhaps with no answer. */
  readonly isSent?: boolean;
  /** The mission that it became. */
  readonly posted?: string;
}

export function draftOf({ files, ...example }: Example): Draft {
  return { id: crypto.randomUUID(), yaml: example.yaml, files, example };
}

/** Whether it holds work that is nowhere else. */
export function isUnsaved({ yaml, files, example, posted }: Draft): boolean {
  return !posted && (yaml !== example.yaml || files.some((file) => file.example !== "offered"));
}

/** The data of a mission file, valid or not, or `undefined` if a form could not show it. */
export function missionIn(yaml: string): Mapping | undefined {
  try {
    const data = parseMissionYaml(utf8(yaml));
    return isMapping(data) ? data : undefined;
  } catch (error) {
    if (isRefusal(error, "invalid_input", "too_large")) return undefined;
    throw error;
  }
}

export function isMapping(value: unknown): value is Mapping {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function valueAt(data: unknown, path: Path): unknown {
  return path.reduce<unknown>(
    (value, key) =>
      typeof value === "object" && value !== null && Object.hasOwn(value, key)
        ? (value as Mapping)[key]
        : undefined,
    data,
  );
}

/** A list, which a mission file may also give as its one item. */
export function listAt(data: unknown, path: Path): unknown[] {
  return [valueAt(data, path) ?? []].flat();
}

export function keysAt(data: unknown, path: Path): string[] {
  const value = valueAt(data, path);
  return isMapping(value) ? Object.keys(value) : [];
}

export function outputPaths(mission: Mapping): Path[] {
  return keysAt(mission, ["roles"]).flatMap((role) =>
    keysAt(mission, ["roles", role, "outputs"]).map((name) => ["roles", role, "outputs", name])
  );
}

export function outputNames(mission: Mapping): string[] {
  return outputPaths(mission).map((path) => String(path.at(-1)));
}

/** Of the inputs and the outputs. They land in one folder, so no two may share a name. */
export function fileNames(mission: Mapping): string[] {
  return [...listAt(mission, ["inputs"]).map(inputName), ...outputNames(mission)];
}

/** The rules of one output, or of them all. */
export function rulesOf(mission: Mapping, output?: Path): { path: Path; rule: Mapping }[] {
  return (output ? [output] : outputPaths(mission)).flatMap((path) => {
    const rules = valueAt(mission, path);
    if (!Array.isArray(rules)) return [];
    return rules.flatMap((rule, index) => isMapping(rule) ? { path: [...path, index], rule } : []);
  });
}

/** The attached file or folder that an entry of `inputs` or `sealed` names, if it names one. */
export function attachedAs(source: unknown): string | undefined {
  const path = valueAt(source, ["path"]) ?? source;
  return typeof path === "string" ? path.replace(/^\.\/|\/$/g, "") : undefined;
}

/** What rules call an entry of `inputs`. */
export function inputName(source: unknown): string {
  return String(valueAt(source, ["name"]) ?? attachedAs(source) ?? "");
}

/** The file itself, or the folder that it lies in. */
export function topOf({ path }: Attachment): string {
  return path.split("/")[0]!;
}

export function bytesOf({ content }: Attachment): Uint8Array {
  return typeof content === "string" ? utf8(content) : content;
}

/** What a mission does with an attached file or folder. */
export function purposeOf(mission: Mapping, name: string): "input" | "sealed" | undefined {
  const isNamed = (source: unknown): boolean => attachedAs(source) === name;
  if (listAt(mission, ["inputs"]).some(isNamed)) return "input";
  const hidden = rulesOf(mission).flatMap(({ rule }) => [rule.sealed, rule.hidden, rule.mutants]);
  return [...listAt(mission, ["sealed"]), ...hidden].some(isNamed) ? "sealed" : undefined;
}
