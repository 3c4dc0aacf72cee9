// The reference's section on harnesses: the presets, and the fields of one's own.
import { BUILT_IN, HARNESS_FILE, HarnessEntry } from "../../../cli/harnesses/catalog.ts";
import { fieldTable } from "./field_table.ts";
import { code, table } from "./markdown.ts";

export function harnessSections() {
  return [
    "## Harnesses",
    "See [harnesses](help.md#harnesses). The first credential that is set is used. With a " +
    "gateway's variable set, its host is the only one admitted.",
    table(
      ["Harness", "Provider", "Credential", "Gateway", "Default address"],
      Object.entries(BUILT_IN).flatMap(([name, { providers }]) =>
        Object.entries(providers).map(([provider, { keys, urlVariable, url }]) => [
          code(name),
          code(provider),
          keys.map(code).join(", "),
          code(urlVariable),
          code(url),
        ])
      ),
    ),
    `An entry of ${code(HARNESS_FILE)} adds a harness, or replaces the preset of its name.`,
    fieldTable(HarnessEntry),
  ];
}
