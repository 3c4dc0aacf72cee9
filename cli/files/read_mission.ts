import { basename, dirname, resolve } from "node:path";
import type { Files, Opened } from "../../client/hire/input_sources.ts";
import { prepare, type Prepared, type PrepareOptions } from "../../client/hire/prepare.ts";
import { fetchDeclaration } from "../../client/settlement/declarations.ts";
import { LIMITS } from "../../protocol/limits.ts";
import {
  isJsonMission,
  missionFileWarnings,
  parseMissionYaml,
} from "../../protocol/mission/mission_yaml.ts";
import { readFile, statOf } from "./named_file.ts";
import { PRISTINE } from "./paths.ts";
import { type FolderLimits, readFolder } from "./read_folder.ts";

export const FOLDER_LIMITS: FolderLimits = {
  maxFiles: LIMITS.partyFiles - 2,
  maxFileBytes: LIMITS.fileBytes,
  maxBytes: LIMITS.partyBytes,
};

/** From here a folder takes long enough to scan that the wait is explained. */
const MANY_FILES = 1000;

type Progress = (line: string) => void;

/** The disk, with paths taken from `base`, and the network for sites' declarations. */
export function diskFiles(base: string, progress?: Progress): Files {
  return {
    declaration: fetchDeclaration,
    async open(path: string, exclude: readonly string[] = []): Promise<Opened> {
      const full = resolve(base, path);
      const name = basename(full);
      if (!(await statOf(full)).isDirectory) {
        return { kind: "file", name, bytes: await readFile(full) };
      }
      // A role's copy of an input holds just what was posted, and lies where a command has written.
      const gitignore = basename(dirname(full)) === PRISTINE ? "none" : "repository";
      const folder = await readFolder(full, { ...FOLDER_LIMITS, exclude, gitignore, links: true });
      const { length } = folder.files;
      if (length >= MANY_FILES) progress?.(`Read ${length} files in ${name}/. Checking them.`);
      return { kind: "folder", name, ...folder };
    },
  };
}

/** The data in a mission file, and the files beside it. */
export async function readMission(
  path: string,
  progress?: Progress,
): Promise<{ data: unknown; files: Files }> {
  const bytes = await readFile(path, LIMITS.missionFileBytes);
  const files = {
    ...diskFiles(dirname(resolve(path)), progress),
    warnings: missionFileWarnings(bytes),
    isJson: isJsonMission(bytes),
  };
  return { data: parseMissionYaml(bytes), files };
}

export async function prepareFile(path: string, options?: PrepareOptions): Promise<Prepared> {
  const { data, files } = await readMission(path);
  return await prepare(data, files, options);
}

/** A mission's data with some fields set. Data that is no mapping is left for `prepare` to refuse. */
export function overridden(data: unknown, fields: object): unknown {
  const isMapping = typeof data === "object" && data !== null && !Array.isArray(data);
  return isMapping ? { ...data, ...fields } : data;
}
