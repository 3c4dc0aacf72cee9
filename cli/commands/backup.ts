import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { Command } from "commander";
import { GuildError } from "../../protocol/errors.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { shellWord } from "../../protocol/manifest/connections.ts";
import { formatDuration } from "../../protocol/text/duration.ts";
import { jwkOf, seedOf } from "../../protocol/trust/jwk.ts";
import { type AgentId, signerFromSeed } from "../../protocol/trust/keys.ts";
import { type Flags, readSetting } from "../../settings/read.ts";
import {
  bodyOf,
  checkArchive,
  extractBody,
  isArchive,
  writeArchive,
} from "../home/backup_archive.ts";
import { AtomicFile } from "../files/atomic_file.ts";
import { HallFolder } from "../home/hall_folder.ts";
import { withSettings } from "./setting_flags.ts";
import { ensureKey } from "../home/stored.ts";
import type { Terminal } from "../output/terminal.ts";

type BackupFlags = Flags & { store?: string; pause?: boolean; withKey?: boolean; force?: boolean };

export function backupCommands(program: Command, terminal: Terminal): void {
  const command = (name: string): Command =>
    withSettings(program.command(name).argument("<file>"), ["data", "kv"]);
  command("backup")
    .description("copy a hall's store, running or not, as it is at one moment")
    .option("--store <file>", "the SQLite file of a denokv server, in place of the folder's store")
    .option("--pause", "with --kv, have the hall refuse writes until the copy is made")
    .option("--with-key", "put the hall's private key in the backup too")
    .option("--force", "replace an earlier backup of that name")
    .action((file: string, flags: BackupFlags) => backup(resolve(file), flags, terminal));

  command("restore")
    .description("check a backup, and make a store of it in a folder or a KV server that has none")
    .action((file: string, flags: Flags) => restore(resolve(file), flags, terminal));
}

async function backup(file: string, flags: BackupFlags, terminal: Terminal): Promise<void> {
  const folder = new HallFolder(flags.data);
  const elsewhere = flags.store ?? serverOf(flags);
  if (!elsewhere) await folder.expectStore();
  await expectWritable(file, flags.force);
  const seed = flags.withKey ? await folder.key() : undefined;
  const jwk = seed && await jwkOf(seed);
  const { copyStore } = await import("../../main.ts");

  await using atomicFile = await AtomicFile.beside(file);
  const takenAt = Date.now();
  const { hall, log } = await copyStore(
    elsewhere ?? folder.kv,
    { scratch: atomicFile.path("store"), pause: flags.pause },
    async ({ hall, log, storeFormat }, entries) => {
      await expectKeyOf(hall, seed, folder);
      const label = { hall, takenAt, storeFormat, log, jwk };
      await writeArchive(atomicFile.path("backup"), label, entries, terminal.interrupted);
    },
  );
  await atomicFile.publish("backup", { replace: flags.force ?? false });
  terminal.answer({ file, hall, takenAt, log, holdsKey: Boolean(seed) }, [
    `Backed up the hall ${hall} to ${file}`,
    `  log: ${log.size} receipt(s), root ${log.root}`,
    seed
      ? "It holds the hall's private key: whoever reads it can sign as the hall."
      : "It does not hold the hall's key, and no hall starts from it without that. Keep a copy " +
        "of hall.jwk elsewhere, or use --with-key.",
  ]);
}

async function restore(file: string, flags: Flags, terminal: Terminal): Promise<void> {
  const [folder, kv] = [new HallFolder(flags.data), serverOf(flags)];
  const { interrupted } = terminal;
  if (!kv) expectNoStore(folder);
  const { format, hall, takenAt, storeFormat, jwk } = await checkArchive(file, interrupted);
  const present = await folder.keyIfAny();
  await expectKeyOf(hall, present, folder);
  const { entriesOfFile, restoreFile, restoreStore } = await import("../../main.ts");

  await Deno.mkdir(folder.path, { recursive: true, mode: 0o700 });
  // A server's store has a lock of its own.
  using _lock = kv ? undefined : await folder.lock(true);
  if (!kv) expectNoStore(folder);
  await using atomicFile = await AtomicFile.beside(folder.kv);
  const [old, scratch] = [atomicFile.path("old"), atomicFile.path("scratch")];
  if (format === 1) await extractBody(file, old, interrupted);
  const entries = format === 1 ? entriesOfFile(old) : bodyOf(file, interrupted);
  const copy = { entries, takenAt, storeFormat };
  const revived =
    await (kv ? restoreStore(copy, kv) : restoreFile(copy, scratch, atomicFile.path("store")));
  if (jwk && !present) await ensureKey(folder.keyPath, seedOf(jwk, file));
  if (!kv) await atomicFile.publish("store", { replace: false });

  const { log, awayMs } = revived;
  const hasKey = Boolean(jwk ?? present);
  const most = formatDuration(LIMITS.missionOutageMs);
  const serve = [
    ...["guildhall", "serve", "--data", shellWord(folder.path)],
    ...kv ? ["--kv", shellWord(kv)] : [],
    ...revived.private ? ["--private"] : [],
  ];
  terminal.answer({ data: folder.path, kv, takenAt, hasKey, ...revived }, [
    `Restored the hall ${hall} as it was at ${new Date(takenAt).toISOString()}`,
    kv ? `  kv:   ${kv}, for Deno ${Deno.version.deno} or later` : `  data: ${folder.path}`,
    `  log:  ${log.size} receipt(s), root ${log.root}`,
    awayMs > LIMITS.missionOutageMs
      ? `Warning: deadlines move by ${most} at most, and the hall has been away for longer. ` +
        "Helpers in its open missions may default as soon as it starts."
      : "The time since then counts as an outage, so open missions' deadlines will move.",
    "Whatever happened since is undone. Do its revocations and removals again.",
    ...hasKey ? [] : [`Put the hall's key at ${folder.keyPath}, or in GUILDHALL_KEY.`],
    `Start it with: ${serve.join(" ")}`,
  ]);
}

function serverOf(flags: Flags): string | undefined {
  return readSetting("kv", { flags, variables: Deno.env.toObject() });
}

async function expectWritable(file: string, force = false): Promise<void> {
  if (!existsSync(dirname(file))) {
    throw new GuildError("invalid_input", `There is no folder ${dirname(file)}.`, {
      next: "Make it, or name a file elsewhere.",
    });
  }
  if (!existsSync(file) || force && await isArchive(file)) return;
  throw new GuildError("invalid_input", `${file} exists${force ? ", and is no backup" : ""}.`, {
    next: `Name another file${force ? "" : ", or replace an earlier backup with --force"}.`,
  });
}

function expectNoStore({ kv, path }: HallFolder): void {
  // SQLite would apply a journal that was left behind to the restored file.
  const found = [kv, `${kv}-wal`].find((each) => existsSync(each));
  if (!found) return;
  throw new GuildError("wrong_state", `There is a store in ${path} already.`, {
    where: found,
    next: "Restore into a new folder, or stop the hall and move hall.kv* away.",
  });
}

async function expectKeyOf(
  hall: AgentId,
  seed: Uint8Array | undefined,
  folder: HallFolder,
): Promise<void> {
  if (!seed || (await signerFromSeed(seed)).id === hall) return;
  throw new GuildError(
    "wrong_hall",
    `The store is of the hall ${hall}, and the key is another's.`,
    {
      where: `GUILDHALL_KEY or ${folder.keyPath}`,
      next: "Use that hall's key, or another folder.",
    },
  );
}
