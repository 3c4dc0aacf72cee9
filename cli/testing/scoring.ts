import type { RuleFault } from "../../protocol/rules/rule.ts";
import type { Score } from "../../protocol/rules/tests/score.ts";
import type { RunResult } from "../sandbox/run.ts";
import { howItEnded, Obstacle } from "../work/obstacle.ts";
import type { Finding } from "./findings.ts";
import { pathsIn } from "./protected_paths.ts";
import type { Suite } from "./suite.ts";
import { type Changes, NO_CHANGES, type TestTree } from "./tree.ts";

const LOG_CHARS = 1200;
/** No unit may follow it, as a command that prints `900 ms` may next print `1.2 s`. */
const LAST_NUMBER = /(?:^|[\s=])([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)$/i;
const SCRIPT = /"([\w:.-]+)"\s*:\s*("(?:[^"\\\n]|\\.)*")/g;

/** Why a score command can give no score on the unpatched tree, if it cannot. */
export async function scoreFaults(suite: Suite, command: string): Promise<RuleFault[]> {
  const process = await suite.alone((run) => run(command, NO_CHANGES));
  const reading = readingOf(process, suite.timeoutMs);
  if (typeof reading === "number") return [];
  const message =
    `on the unpatched tree, it ${reading}; have it exit 0, and end with a bare number`;
  return [{ path: ["score"], message: withLog(message, process) }];
}

/**
 * Runs a score command by turns without and with `changes`, so that a drift in the machine's speed
 * bears on both. Throws an `Obstacle` if it gives no score without them.
 */
export function measure(
  suite: Suite,
  command: string,
  changes: Changes,
  runs: number,
): Promise<{ readonly score?: Score; readonly finding?: Finding }> {
  return suite.alone(async (run) => {
    const [unpatched, patched]: [number[], number[]] = [[], []];
    while (patched.length < runs) {
      const control = await run(command, NO_CHANGES);
      const before = readingOf(control, suite.timeoutMs);
      if (typeof before === "string") {
        throw new Obstacle(`without the work too, the score command ${before}.`, control);
      }
      const process = await run(command, changes);
      const after = readingOf(process, suite.timeoutMs);
      if (typeof after === "string") {
        const message = `the tests pass, but with the work the score command ${after}`;
        return { finding: { code: "score_failed", messages: [withLog(message, process)] } };
      }
      unpatched.push(before);
      patched.push(after);
    }
    const unpatchedBest = Math.min(...unpatched);
    return {
      score: { median: medianOf(patched), unpatched: medianOf(unpatched), unpatchedBest, runs },
    };
  });
}

/** The paths that a score command names: itself, as a Python module, or through a package's script. */
export function namedByScore(command: string | undefined, tree: TestTree): Set<string> {
  if (command === undefined) return new Set();
  const words = pathsIn(command.replace(/[<>]/g, " "));
  const scripts = ["package.json", "deno.json", "deno.jsonc"]
    .flatMap((path) => [...tree.text(path)?.matchAll(SCRIPT) ?? []])
    .filter(([, name]) => words.includes(name!) || words.includes(name!.replace(/^(pre|post)/, "")))
    .map(([, , script]) => script!);
  const modules = [...command.matchAll(/\s-m\s*([\w.]+)/g)]
    .map(([, name]) => name!.replaceAll(".", "/"))
    .flatMap((path) => [`${path}.py`, `${path}/__main__.py`]);
  const inQuotes = [...command.matchAll(/(["'])(?:\.\/)?(.*?)\1/g)].map(([, , text]) => text!);
  return new Set([...words, ...inQuotes, ...modules, ...scripts.flatMap(pathsIn)]);
}

/** The number that a run printed last, or else what it did, to follow "it". */
function readingOf(process: RunResult, timeoutMs: number): number | string {
  if (process.code !== 0) return howItEnded(process, timeoutMs);
  const line = process.tail.trimEnd().split("\n").at(-1)!;
  const number = Number(LAST_NUMBER.exec(line)?.[1]);
  // Adding 0 turns -0, which JSON cannot hold, into 0.
  if (Number.isFinite(number)) return number + 0;
  return line === "" ? "printed nothing" : "printed no number last";
}

function withLog(message: string, { tail }: RunResult): string {
  const log = tail.trimEnd().slice(-LOG_CHARS);
  return log ? `${message}. Its log ends:\n${log}` : message;
}

/** Of an odd count, so that it is a number which the command printed. */
function medianOf(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1]!;
}
