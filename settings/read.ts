import { invalid, type Problem } from "../protocol/errors.ts";
import { quote } from "../protocol/parse.ts";
import { closest, suggest } from "../protocol/text/suggest.ts";
import { type Chosen, type SettingName, SETTINGS } from "./table.ts";

const PREFIX = "GUILDHALL_";
const SUBJECT = "The hall's configuration";
const NAMES = Object.keys(SETTINGS) as SettingName[];

/** What the user gave: a flag's text, each text of a repeated one, or a switch's position. */
export type Flags = Partial<Record<SettingName, string | string[] | boolean>> & { data?: string };

export interface Sources {
  readonly flags?: Flags;
  readonly variables: Readonly<Record<string, string | undefined>>;
  /** Whether main.ts is the entry, which has no folder and no flags. */
  readonly onPlatform?: boolean;
}

/** Every setting, from its flag, else its variable, else its default. Throws all faults at once. */
export function readSettings(sources: Sources, quotaNames: readonly string[]): Chosen {
  const reading = new Reading(sources);
  const chosen = Object.fromEntries(NAMES.map((name) => [name, reading.value(name)])) as Chosen;
  for (const name of Object.keys(chosen.quota ?? {})) {
    if (quotaNames.includes(name)) continue;
    reading.refuse("quota", `unknown quota ${quote(name)}; ${suggest(name, quotaNames)}`);
  }
  expectAgreement(chosen, reading);
  reading.problems.push(...misspelt(sources.variables));
  reading.finish();
  return chosen;
}

/** One setting, for a command that runs no hall. */
export function readSetting<Name extends SettingName>(name: Name, sources: Sources): Chosen[Name] {
  const reading = new Reading(sources);
  const value = reading.value(name);
  reading.finish();
  return value as Chosen[Name];
}

/** The texts that no log may hold. */
export function secretsIn(variables: Sources["variables"]): string[] {
  return NAMES.flatMap((name) =>
    SETTINGS[name].secret && variables[SETTINGS[name].variable]?.trim() || []
  );
}

class Reading {
  readonly problems: Problem[] = [];

  constructor(readonly sources: Sources) {}

  value(name: SettingName): unknown {
    const setting = SETTINGS[name];
    const flag = this.sources.flags?.[name];
    if (typeof flag === "boolean") return flag;
    const usual = this.sources.onPlatform && setting.onPlatform || setting.default;
    // A repeatable flag adds to its variable, and wins where they name the same thing.
    const text = Array.isArray(flag)
      ? [this.#variable(name) ?? [], flag].flat().join(",")
      : flag ?? this.#variable(name) ?? usual;
    if (text === undefined) return undefined;
    const value = setting.kind.read(text);
    if (value === undefined) this.refuse(name, `must be ${setting.kind.expected}`);
    return value;
  }

  isGiven(name: SettingName): boolean {
    return (this.sources.flags?.[name] ?? this.#variable(name)) !== undefined;
  }

  /** The setting, as the user wrote it. */
  where(name: SettingName): string {
    const { flag, variable } = SETTINGS[name];
    const given = this.sources.flags?.[name];
    if (given === undefined) return variable;
    const isBoth = Array.isArray(given) && this.#variable(name);
    return `${flag!.split(" ")[0]}${isBoth ? ` or ${variable}` : ""}`;
  }

  refuse(name: SettingName, message: string): void {
    this.problems.push({ where: this.where(name), message });
  }

  finish(): void {
    if (this.problems.length > 0) throw invalid(SUBJECT, this.problems);
  }

  /** An empty variable is one that is not set. */
  #variable(name: SettingName): string | undefined {
    return this.sources.variables[SETTINGS[name].variable]?.trim() || undefined;
  }
}

function expectAgreement(chosen: Chosen, reading: Reading): void {
  const app = ["githubClientId", "githubClientSecret"] as const;
  const [half, ...other] = app.filter((name) => reading.isGiven(name));
  if (half && other.length === 0) {
    const missing = app.find((name) => name !== half)!;
    reading.refuse(missing, `is not set, though ${reading.where(half)} is; set both or neither`);
  }
  if (chosen.private && chosen.reference) {
    const why = "the reference agents have no owner, so a private hall would shut them out";
    reading.refuse("reference", `contradicts ${reading.where("private")}: ${why}; unset one`);
  }
  if (chosen.private === false && (chosen.scan === "secrets" || chosen.scan === "off")) {
    const why = "anyone can read an open hall, so it always scans in full";
    reading.refuse("scan", `is only for a private hall: ${why}; add --private, or unset it`);
  }
  if (chosen.webmcp === false && chosen.webmcpToken) {
    reading.refuse("webmcpToken", `is of no use while ${reading.where("webmcp")} holds; unset one`);
  }
  if (!reading.sources.onPlatform) return;
  if (!reading.isGiven("key")) {
    const cure = `set it to ${SETTINGS.key.kind.expected}. For a local hall, run deno task dev`;
    reading.refuse("key", `is not set; ${cure}`);
  }
  if (chosen.data) {
    reading.refuse(
      "data",
      "names a folder, and main.ts keeps none; unset it, or use guildhall serve",
    );
  }
}

/** A slip in GUILDHALL_PRIVATE must not open a hall in silence. Other unknown names may be anyone's. */
function misspelt(variables: Sources["variables"]): Problem[] {
  const bare = (variable: string): string => variable.replace(/^(GUILDHALL|DENO)_/i, "");
  const known = NAMES.map((name) => SETTINGS[name].variable);
  return Object.entries(variables).flatMap(([where, text]) => {
    if (!where.toUpperCase().startsWith(PREFIX) || known.includes(where) || !text) return [];
    // Kubernetes sets GUILDHALL_PORT to such an address beside a service of that name.
    if (text.startsWith("tcp://")) return [];
    const near = closest(bare(where), known.map(bare));
    const meant = known.find((variable) => bare(variable) === near);
    return meant ? [{ where, message: `is not a setting; did you mean ${meant}?` }] : [];
  });
}
