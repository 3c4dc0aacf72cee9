import { join } from "node:path";
import { Usage } from "../../protocol/mission/usage.ts";
import { parse, parseJson } from "../../protocol/parse.ts";
import { decodeText, utf8 } from "../../protocol/text/decode.ts";
import { readInside } from "../files/confined_access.ts";
import { isAboutFiles } from "./inputs.ts";
import { removeTree } from "./scratch.ts";

const FILE = "usage.json";
const FILE_BYTES = 4096;
const Claim = Usage.omit({ ms: true });

/**
 * `measured`, with what the command's `usage.json` says in its place. The file is removed, so that
 * it counts once. It cannot lower a harness's own numbers, since a stranger's brief can dictate it.
 */
export async function takeUsage(
  folder: string,
  measured: Usage,
  report: (line: string) => void,
): Promise<Usage> {
  try {
    const bytes = await readInside(folder, FILE, FILE_BYTES);
    if (!bytes) return measured;
    const claim = parse(Claim, parseJson(utf8(decodeText(bytes)?.text ?? ""), FILE), FILE);
    const usage = { ...measured, ...claim };
    for (const field of ["inputTokens", "outputTokens", "costUsd"] as const) {
      if (measured[field] !== undefined) {
        usage[field] = Math.max(measured[field], claim[field] ?? 0);
      }
    }
    return usage;
  } catch (error) {
    if (!isAboutFiles(error)) throw error;
    const faults = error.problems?.map(({ where, message }) => `${where}: ${message}`);
    report(`${FILE} is not counted: ${faults?.join("; ") ?? error.message}`);
    return measured;
  } finally {
    await removeTree(join(folder, FILE));
  }
}
