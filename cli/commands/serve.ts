import type { Command } from "commander";
import { isRefusal } from "../../protocol/errors.ts";
import { signerFromSeed } from "../../protocol/trust/keys.ts";
import type { Flags } from "../../settings/read.ts";
import { type SettingName, SETTINGS } from "../../settings/table.ts";
import { HallFolder } from "../home/hall_folder.ts";
import { variablesHelp, withSettings } from "./setting_flags.ts";
import type { Terminal } from "../output/terminal.ts";
import { signInLink } from "./owner.ts";

export function serveCommands(program: Command, terminal: Terminal): void {
  withSettings(program.command("serve"), Object.keys(SETTINGS) as SettingName[])
    .description("run a hall")
    .addHelpText("after", variablesHelp())
    .action((flags: Flags) => serve(flags, terminal));

  withSettings(program.command("keygen"), ["data"])
    .description("make a hall's key without running one, as for Deno Deploy; it replaces none")
    .action(async (flags: Flags) => {
      const folder = new HallFolder(flags.data);
      const { id: key } = await signerFromSeed(await folder.ensureKeyFile());
      terminal.answer({ key, file: folder.keyPath }, [
        `The private key of the hall ${key} is in`,
        `  ${folder.keyPath}`,
        "Keep a copy somewhere safe: it cannot be replaced.",
      ]);
    });

  withSettings(program.command("rebuild"), ["data", "kv"])
    .description(
      "with the hall stopped, make its board and rankings again from the chains and the log",
    )
    .action((flags: Flags) => rebuild(flags, terminal));
}

async function rebuild(flags: Flags, terminal: Terminal): Promise<void> {
  const { configure, createHall } = await import("../../main.ts");
  const { data, kv } = configure({ flags }).chosen;
  const folder = new HallFolder(data);
  const seed = await folder.key();
  if (!kv) await folder.expectStore();
  using _lock = await folder.lock(true);
  const settings = { seed, kv: kv ?? folder.kv, party: "none", background: false } as const;
  // Opening a store as private makes it so for good, so only one that refuses otherwise is.
  const hall = await createHall(settings).catch((error) => {
    if (!isRefusal(error, "invalid_input")) throw error;
    return createHall({ ...settings, private: true });
  });
  const done = await hall.instance.rebuild().finally(() => hall.close());
  terminal.answer(done, `Rebuilt the indexes of ${done.missions} mission(s), and the rankings.`);
}

async function serve(flags: Flags, terminal: Terminal): Promise<void> {
  const { configure, createHall, runUntil } = await import("../../main.ts");
  const { interrupted } = terminal;
  const { chosen, settings } = configure({ flags });
  const folder = new HallFolder(chosen.data);
  if (!chosen.kv && folder.likelierHall) {
    terminal.progress(`Making a NEW hall in ${folder.path}. ${folder.likelierHall}`);
  }
  using _lock = await folder.lock(false);
  const seed = await folder.ensureKey();
  const hall = await createHall({ ...settings, seed, kv: chosen.kv ?? folder.kv });
  const { url, instance: { key, owners } } = hall;
  const shared = { url: chosen.publicUrl?.origin ?? url! };
  const invitation = await owners.firstInvitation();
  const operator = invitation && signInLink(shared, invitation);
  terminal.answer({ url, key, data: folder.path, operatorLink: operator?.link }, [
    `The ${chosen.private ? "private " : ""}hall is open at ${url}`,
    `  key:  ${key}`,
    `  data: ${folder.path}`,
    `  join: guildhall join --hall ${shared.url} --name NAME${
      chosen.private ? " --code CODE" : ""
    }`,
    ...operator
      ? ["You are its operator, and this link is shown only now.", ...operator.lines]
      : [],
  ]);
  await runUntil(hall, interrupted);
}
