import type { Command } from "commander";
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
