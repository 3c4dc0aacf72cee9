// Measures the scanner: how many real files it stops, by kind, and how fast it reads.
//
//   deno run -A tests/bench/scanner.ts [--list] [FOLDER ...]   false alarms; by default, in the
//                                                              installed dependencies
//   deno run -A tests/bench/scanner.ts --speed                 prose, and 16 MiB of hostile input
//
// Published code is taken to be safe, so every hit counts as a false alarm. Exits with 1 when the
// kinds but email and phone stop 0.2% of the files or more. Secretlint's own packages are counted
// apart, since they document each rule with a sample that it is meant to catch.

import { createHash } from "node:crypto";
import { join } from "node:path";
import {
  CONTACT_KINDS,
  HIT_KINDS,
  type HitKind,
  scanFile,
  scanText,
} from "../../protocol/safety/scan.ts";
import { utf8 } from "../../protocol/text/decode.ts";

const MIB = 1024 * 1024;
const FEWEST_FILES = 2000;
const MOST_STOPPED = 0.002;
const SOURCE_OR_DOC =
  /\.(?:[cm]?[jt]sx?|json|md|txt|rst|html|css|ya?ml|toml|xml|py|go|rs|rb|java|[chs]|sh)$|^[A-Z]+$/;

/** The folder of each npm package in this project's lock file. */
async function dependencyFolders(): Promise<string[]> {
  const command = new Deno.Command(Deno.execPath(), { args: ["info", "--json"] });
  const { npmCache }: { npmCache: string } = await new Response((await command.output()).stdout)
    .json();
  const lock: { npm: Record<string, unknown> } = JSON.parse(
    await Deno.readTextFile(new URL("../../deno.lock", import.meta.url)),
  );
  const paths = Object.keys(lock.npm).map((id) => id.replace(/^(.[^@]*)@([^_]*).*/, "$1/$2"));
  return [...Deno.readDirSync(npmCache)].filter((registry) => registry.isDirectory)
    .flatMap((registry) => paths.map((path) => join(npmCache, registry.name, path)));
}

function* filesUnder(folder: string): Generator<string> {
  for (const entry of Deno.readDirSync(folder)) {
    const path = join(folder, entry.name);
    if (entry.isDirectory) yield* filesUnder(path);
    else if (entry.isFile && SOURCE_OR_DOC.test(entry.name)) yield path;
  }
}

function exists(path: string): boolean {
  try {
    return Deno.statSync(path).isDirectory;
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) return false;
    throw error;
  }
}

function measureAlarms(folders: readonly string[], list: boolean): boolean {
  const contactKinds: readonly HitKind[] = CONTACT_KINDS;
  const seen = new Set<string>();
  const stopped = new Map<HitKind, number>();
  let refused = 0;
  let refusedSamples = 0;
  let samples = 0;
  let totalBytes = 0;
  let totalMs = 0;
  for (const path of folders.flatMap((folder) => [...filesUnder(folder)])) {
    const bytes = Deno.readFileSync(path);
    // Copies would count one file many times, as a pass or as an alarm.
    const digest = createHash("sha256").update(bytes).digest("hex");
    if (bytes.length === 0 || seen.has(digest)) continue;
    seen.add(digest);
    const start = performance.now();
    const hits = scanFile(path, bytes);
    totalMs += performance.now() - start;
    totalBytes += bytes.length;
    const kinds = new Set(hits.map((hit) => hit.kind));
    for (const kind of kinds) stopped.set(kind, (stopped.get(kind) ?? 0) + 1);
    const isRefused = [...kinds].some((kind) => !contactKinds.includes(kind));
    if (isRefused) refused++;
    if (path.includes("@secretlint")) {
      samples++;
      if (isRefused) refusedSamples++;
    }
    if (list) hits.forEach((hit) => console.log(`${hit.kind}\t${path}:${hit.line}\t${hit.what}`));
  }
  const row = (name: string, files: number): void =>
    console.log(`${name.padEnd(18)}${files}\t${(100 * files / seen.size).toFixed(3)}%`);
  const mebibytes = totalBytes / MIB;
  const speed = (1000 * mebibytes / totalMs).toFixed(0);
  console.log(`${seen.size} distinct files, ${mebibytes.toFixed(0)} MiB, ${speed} MiB/s`);
  for (const kind of HIT_KINDS) row(kind, stopped.get(kind) ?? 0);
  row("any of those", refused);
  const share = (refused - refusedSamples) / (seen.size - samples);
  if (samples > 0) {
    const count = `${refused - refusedSamples} of ${seen.size - samples}`;
    console.log(`  without secretlint's own files: ${count}, ${(100 * share).toFixed(3)}%`);
  }
  if (seen.size < FEWEST_FILES) console.log(`Too few files: give at least ${FEWEST_FILES}.`);
  return seen.size >= FEWEST_FILES && share < MOST_STOPPED;
}

/** Each is repeated to fill a file, and aims at the slowest path of one detector. */
const HOSTILE: readonly string[] = [
  ...["a", "\n", "1", "1 ", "[", "[[a", "\\n", "\\u0041", "\0a", "a\u00e9\0\\n"],
  ...["ghp_", "sk-", "xoxb-1", "hvb.", "eyJ-", "ghs_1_", `sk-${"a".repeat(20)} `, "AIza"],
  "ghp_gho_ghu_ghs_1_ghr_hf_npm_sk-dapi_glc_hvs.hvb.hvr.figd_",
  ["figd_", "glpat-", "ops_ey_", "lin_api_", "ghs_1_ey_", "xoxb-1_", "xapp-1_"].join(""),
  ...["secret=", `secret=${"aB1".repeat(7)} `, `BEGIN ${"PRIVATE KEY"}-----`],
  ...[
    "a@",
    "a@b.co ",
    "a@b.co\n",
    `${"a".repeat(63)}@b.co `,
    "://a:",
    "://a:b@c ",
    "http://1%1111111 ",
  ],
  ...["+44 20 7123 4987\n", "20240101,", "412345678 ", "4539148803436467,", "DE44 "],
  ...["\u200b", "a\u200b", "a\u2067", "\u202e\n", "\u{e0041}", "\x1b[;", "javascript:"],
];

function measureSpeed(): void {
  const sentence = "Merged 12 duplicate rows of stations.csv on 2026-03-04, and kept every id. " +
    "See https://example.com/notes for the rule; the risk-free dates are now in ISO form. ";
  const prose = sentence.repeat(7).slice(0, 1024);
  const rounds = Array.from({ length: 21 }, () => timeMs(1000, () => scanText(prose)));
  console.log(`1 KiB of prose: ${rounds.sort((a, b) => a - b)[10]!.toFixed(0)} µs (median)`);
  console.log("ms at 1 MiB, 16 MiB (the slower of file and prose), and the repeated unit");
  for (const unit of HOSTILE) {
    const times = [MIB, 16 * MIB].map((size) => {
      const text = unit.repeat(Math.floor(size / utf8(unit).length));
      const bytes = utf8(text);
      return Math.max(timeMs(1, () => scanFile("", bytes)), timeMs(1, () => scanText(text)));
    });
    console.log(`${times.map((ms) => ms.toFixed(0)).join("\t")}\t${encodeURI(unit).slice(0, 40)}`);
  }
}

function timeMs(times: number, run: () => unknown): number {
  const start = performance.now();
  for (let round = 0; round < times; round++) run();
  return performance.now() - start;
}

if (Deno.args.includes("--speed")) {
  measureSpeed();
} else {
  const given = Deno.args.filter((arg) => arg !== "--list");
  const folders = given.length > 0 ? given : (await dependencyFolders()).filter(exists);
  Deno.exitCode = measureAlarms(folders, Deno.args.includes("--list")) ? 0 : 1;
}
