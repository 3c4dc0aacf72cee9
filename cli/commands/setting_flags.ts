import type { Command } from "commander";
import { type SettingName, SETTINGS } from "../../settings/table.ts";

/** Gives `command` the flags of these settings. They arrive as text, and unset if not given. */
export function withSettings(command: Command, names: readonly SettingName[]): Command {
  for (const name of names) {
    const { flag, variable, about, default: usual = SETTINGS[name].unset } = SETTINGS[name];
    if (!flag) continue;
    const help = flag.startsWith("--no-")
      ? `leave out ${about} (env: ${variable}=off)`
      : `${about} (${usual ? `default: ${usual}; ` : ""}env: ${variable})`;
    command.option(flag, help);
  }
  // Commander presumes the opposite of a --no- flag, which would hide the variable.
  return command.hook("preAction", () => {
    for (const name of names) {
      if (command.getOptionValueSource(name) !== "cli") command.setOptionValue(name, undefined);
    }
  });
}

/** The part of the help that lists the settings that have no flag. */
export function variablesHelp(): string {
  const rows = Object.values(SETTINGS).filter(({ flag }) => !flag)
    .map(({ variable, about }) => `  ${variable.padEnd(32)}${about}`);
  return ["", "A flag beats its variable. These come from the environment alone:", ...rows].join(
    "\n",
  );
}
