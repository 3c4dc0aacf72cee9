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
import { isArchive, readArchive, writeArchive } from "../home/backup_archive.ts";
import { AtomicFile } from "../files/atomic_file.ts";
import { HallFolder } from "../home/hall_folder.ts";
import { withSettings } from "./setting_flags.ts";
import { ensureKey } from "../home/stored.ts";
import type { Terminal } from "../output/terminal.ts";

type BackupFlags = Flags & { store?: string; withKey?: boolean; force?: boolean };

export function backupCommands(program: Command, terminal: Terminal): void {
  const command = (name: string): Command => {
    const made = withSettings(program.command(name).argument("<file>"), ["data", "kv"]);
    // It is taken only to say what to do instead.
    made.options.find(({ long }) => long === "--kv")!.hideHelp();
    return made;
  };
  command("backup")
    .description("copy a hall's store, running or not, as it is at one moment")
    .option("--store <file>", "the SQLite file of a denokv server, in place of the folder's store")
    .option("--with-key", "put the hall's private key in the backup too")
    .option("--force", "replace an earlier backup of that name")
    .action((file: string, flags: BackupFlags) => backup(resolve(file), flags, terminal));

  command("restore")
    .description("check a backup, and make a store of it in a folder that has none")
    .action((file: string, flags: Flags) => restore(resolve(file), flags, terminal));
}

async function backup(file: string, flags: BackupFlags, terminal: Terminal): Promise<void> {
  const folder = new HallFolder(flags.data);
  if (!flags.store) {
    expectNoServer(
      flags,
      "Use that server's own backups. For denokv, run this on its machine, and name its SQLite " +
        "file with --store.",
    );
    await folder.expectStore();
  }
  await expectWritable(file, flags.force);
  const seed = flags.withKey ? await folder.key() : undefined;
  const { takeSnapshot } = await import("../../main.ts");
  const { interrupted } = terminal;

  await using atomicFile = await AtomicFile.beside(file);
  const takenAt = Date.now();
  const { hall, log } = await takeSnapshot(flags.store ?? folder.kv, atomicFile.path("store"));
  await expectKeyOf(hall, seed, folder);
  const label = { hall, takenAt, log, jwk: seed && await jwkOf(seed) };
  await writeArchive(atomicFile.path("backup"), label, atomicFile.path("store"), interrupted);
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
  expectNoServer(
    flags,
    "Restore into a folder with --data. For denokv, start it with that folder's hall.kv as its " +
      "--sqlite-path.",
  );
  const folder = new HallFolder(flags.data);
  const { interrupted } = terminal;
  expectNoStore(folder);
  const { hall, takenAt, jwk } = await readArchive(file, interrupted);
  const present = await folder.keyIfAny();
  await expectKeyOf(hall, present, folder);
  const { reviveSnapshot } = await import("../../main.ts");

  using _lock = await folder.lock(true);
  expectNoStore(folder);
  await using atomicFile = await AtomicFile.beside(folder.kv);
  await readArchive(file, interrupted, atomicFile.path("copy"));
  const revived = await reviveSnapshot(atomicFile.path("copy"), atomicFile.path("store"), takenAt);
  if (jwk && !present) await ensureKey(folder.keyPath, seedOf(jwk, file));
  await atomicFile.publish("store", { replace: false });

  const { log, awayMs } = revived;
  const hasKey = Boolean(jwk ?? present);
  const most = formatDuration(LIMITS.missionOutageMs);
  terminal.answer({ data: folder.path, takenAt, hasKey, ...revived }, [
    `Restored the hall ${hall} as it was at ${new Date(takenAt).toISOString()}`,
    `  data: ${folder.path}`,
    `  log:  ${log.size} receipt(s), root ${log.root}`,
    awayMs > LIMITS.missionOutageMs
      ? `Warning: deadlines move by ${most} at most, and the hall has been away for longer. ` +
        "Helpers in its open missions may default as soon as it starts."
      : "The time since then counts as an outage, so open missions' deadlines will move.",
    "Whatever happened since is undone. Do its revocations and removals again.",
    ...hasKey ? [] : [`Put the hall's key at ${folder.keyPath}, or in GUILDHALL_KEY.`],
    `Start it with: guildhall serve --data ${shellWord(folder.path)}${
      revived.private ? " --private" : ""
    }`,
  ]);
}

/** Pages that are read while writes go on belong to no one moment, and KV Connect offers no more. */
function expectNoServer(flags: Flags, next: string): void {
  if (!readSetting("kv", { flags, variables: Deno.env.toObject() })) return;
  const message = "A store cannot be copied whole, at one moment, through a KV Connect server.";
  throw new GuildError("invalid_input", message, {
    where: flags.kv ? "--kv" : "GUILDHALL_KV",
    next,
  });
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
