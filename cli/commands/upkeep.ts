import type { Command } from "commander";
import { isRefusal } from "../../protocol/errors.ts";
import type { Flags } from "../../settings/read.ts";
import type { Chosen } from "../../settings/table.ts";
import { HallFolder } from "../home/hall_folder.ts";
import type { Terminal } from "../output/terminal.ts";
import { withSettings } from "./setting_flags.ts";

export function upkeepCommands(program: Command, terminal: Terminal): void {
  withSettings(program.command("rebuild"), ["data", "kv"])
    .description(
      "with the hall stopped, make its board and rankings again from the chains and the log",
    )
    .action((flags: Flags) => rebuild(flags, terminal));

  withSettings(program.command("compact"), ["data", "kv", "keepFiles"])
    .description("with the hall stopped, apply --keep-files now, and shrink its store's file")
    .action((flags: Flags) => compact(flags, terminal));
}

async function rebuild(flags: Flags, terminal: Terminal): Promise<void> {
  using stopped = await stoppedHall(flags);
  const hall = await stopped.open();
  const done = await hall.instance.rebuild().finally(() => hall.close());
  terminal.answer(done, `Rebuilt the indexes of ${done.missions} mission(s), and the rankings.`);
}

async function compact(flags: Flags, terminal: Terminal): Promise<void> {
  const { shrinkFile, sizeOfFile } = await import("../../main.ts");
  using stopped = await stoppedHall(flags);
  const { chosen: { kv, keepFiles }, folder } = stopped;
  const before = kv ? undefined : await sizeOfFile(folder.kv);
  const hall = await stopped.open();
  const done = await hall.instance.freeSpace(keepFiles).finally(() => hall.close());
  if (!kv) await shrinkFile(folder.kv);
  const file = before === undefined ? undefined : { before, after: await sizeOfFile(folder.kv) };
  const inMiB = (bytes: number): string => `${(bytes / 2 ** 20).toFixed(1)} MiB`;
  terminal.answer({ ...done, file }, [
    keepFiles === undefined
      ? "Every mission keeps its files. To remove old ones, add --keep-files."
      : `Removed the files of ${done.expired} closed mission(s).`,
    `The store holds ${inMiB(done.bytes)}.`,
    file
      ? `Its file went from ${inMiB(file.before)} to ${inMiB(file.after)}.`
      : "Only the KV server can shrink its own file.",
  ]);
}

interface StoppedHall extends Disposable {
  readonly chosen: Chosen;
  readonly folder: HallFolder;
  /** Opens it for this process alone, with no timers. */
  open(): Promise<import("../../main.ts").RunningHall>;
}

/** Keeps the folder's instances from starting until the result is disposed of. */
async function stoppedHall(flags: Flags): Promise<StoppedHall> {
  const { configure, createHall } = await import("../../main.ts");
  const { chosen } = configure({ flags });
  const folder = new HallFolder(chosen.data);
  const seed = await folder.key();
  if (!chosen.kv) await folder.expectStore();
  const lock = await folder.lock(true);
  const settings = { seed, kv: chosen.kv ?? folder.kv, party: "none", background: false } as const;
  return {
    chosen,
    folder,
    // Opening a store as private makes it so for good, so only one that refuses otherwise is.
    open: () =>
      createHall(settings).catch((error) => {
        if (!isRefusal(error, "invalid_input")) throw error;
        return createHall({ ...settings, private: true });
      }),
    [Symbol.dispose]: () => lock[Symbol.dispose](),
  };
}
