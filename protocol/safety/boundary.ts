import type { Command } from "../mission/command.ts";
import type { PublicKinds } from "../mission/names.ts";
import type { Target } from "../mission/patch_stack.ts";
import type { Posting } from "../mission/posting_schema.ts";
import { formatPath } from "../parse.ts";
import type { ScanMode } from "./mode.ts";
import { scanPatch } from "./patches.ts";
import type { Exposure } from "./refusal.ts";
import { CONTACT_KINDS, type Hit, type HitKind, scanFile, scanText } from "./scan.ts";
import { Waivers } from "./waivers.ts";

export { type Exposure, refuseExposures } from "./refusal.ts";

// What the hall's doors and the client both do with the scanner's hits.

export interface Outgoing {
  readonly name: string;
  readonly bytes: Uint8Array;
  readonly public: PublicKinds;
}

/** A file, with what decides which of its hits may pass. */
export interface Placed extends Outgoing {
  /** What the mission's globs are matched against: its path inside its input, or its name. */
  readonly path?: string;
  /** The kinds that its uploader says the mission waives, where the hall has no path yet. */
  readonly waived?: readonly HitKind[];
  /** What it changes, if it is an output that the mission takes as a patch. */
  readonly target?: Target;
}

export interface FileScan {
  readonly exposures: Exposure[];
  /** The kinds that the file holds and that its sender declared public. */
  readonly holds: PublicKinds;
  /** The other kinds that it holds and that are waived. Not a patch's: those go line by line. */
  readonly waived: HitKind[];
}

export function scanOutgoing(file: Placed, mode: ScanMode, waivers: Waivers): FileScan {
  const { name, bytes, path, target } = file;
  const isCovered = (at: string | undefined, kind: HitKind): boolean =>
    at !== undefined && waivers.coversPath(at, kind);
  const inPatch = target && mode !== "off" ? scanPatch(bytes, mode) : undefined;
  let hits: Hit[] = inPatch
    ?.filter((hit) =>
      !isCovered(hit.path && target!.kind === "file" ? target!.name : hit.path, hit.kind)
    )
    .map(({ path: _, ...hit }) => hit) ?? scanFile(name, bytes, mode);
  if (target) hits = hits.filter(({ kind }) => !isCovered(name, kind));

  const found = [...new Set(hits.map(({ kind }) => kind))];
  const holds = CONTACT_KINDS.filter((kind) => file.public.includes(kind) && found.includes(kind));
  const rest = found.filter((kind) => !(holds as string[]).includes(kind));
  const waived = target
    ? []
    : rest.filter((kind) => file.waived?.includes(kind) || isCovered(path, kind));
  const exposed = hits.filter(({ kind }) => rest.includes(kind) && !waived.includes(kind));
  // A refusal names the file, so a name that is itself the secret stays out of it.
  const where = exposed.length > 0 && scanText(name).length > 0
    ? { place: "(a file's name)" }
    : { place: name, path };
  return { holds, waived, exposures: exposed.map((hit) => ({ ...hit, ...where, inFile: true })) };
}

/** The hits in every string, and every key, of some JSON data. */
export function scanProse(value: unknown, mode: ScanMode, path: PropertyKey[] = []): Exposure[] {
  if (mode === "off") return [];
  if (typeof value === "string") {
    return scanText(value, mode).map((hit) => ({ ...hit, place: formatPath(path) }));
  }
  if (Array.isArray(value)) {
    return value.flatMap((item, index) => scanProse(item, mode, [...path, index]));
  }
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, field]) => {
    const inKey = scanProse(key, mode, path);
    return [...inKey, ...scanProse(field, mode, inKey.length > 0 ? path : [...path, key])];
  });
}

/** The hits in the few free fields of a command. They enter the chain, where nothing is removed. */
export function scanCommand(
  { id, body }: Pick<Command, "id" | "body">,
  mode: ScanMode,
): Exposure[] {
  const fields = {
    // A random id is no secret, though it may look like one under some names.
    command: /^[0-9a-f-]{36}$/.test(id) ? [] : id,
    coordinator: "coordinator" in body && !/^[0-9a-f-]{36}$/.test(body.coordinator)
      ? body.coordinator
      : [],
    skills: "skills" in body ? body.skills : [],
    usage: "usage" in body ? body.usage : [],
    results: body.type === "verdict" ? body.results.map(({ code }) => code) : [],
  };
  return Object.entries(fields).flatMap(([name, value]) => scanProse(value, mode, [name]));
}

/** The hits in a posting that it does not waive, placed as the mission file has them. */
export function scanPosting(
  { title, goal, inputs, sealed, helpers, roles, settlement, scan, batch }: Posting,
  mode: ScanMode,
): Exposure[] {
  const waivers = new Waivers(scan?.allow);
  const waivable = (prose: string, value: unknown, path: PropertyKey[]): Exposure[] =>
    scanProse(value, mode, path).filter(({ kind }) => !waivers.coversProse(prose, kind))
      .map((hit) => ({ ...hit, prose }));
  return [
    ...waivable("title", title, ["title"]),
    ...waivable("goal", goal, ["goal"]),
    ...scanProse({
      helpers,
      batch: batch && [batch.name, batch.task],
      settlement: Object.fromEntries(settlement?.steps.map((step) => [step.name, step]) ?? []),
      declarations: settlement?.declarations.map(({ payload: { key: _, ...declared } }) =>
        declared
      ),
      inputs: inputs.map((input) => input.kind === "git" ? [input.name, input.url] : input.name),
      sealed: sealed.map(({ name }) => name),
      scan,
    }, mode),
    ...roles.flatMap(({ name, skills, brief, outputs }) => {
      // Names enter the chain, where nothing is removed, so no waiver reaches them.
      const names = Object.fromEntries(outputs.map(({ name }) => [name, []]));
      const inNames = scanProse({ roles: { [name]: { skills, outputs: names } } }, mode);
      if (inNames.length > 0) return inNames;
      const rules = Object.fromEntries(outputs.map(({ name, rules }) => [name, rules]));
      return Object.entries({ brief, outputs: rules }).flatMap(([field, value]) =>
        waivable(`roles.${name}.${field}`, value, ["roles", name, field])
      );
    }),
  ];
}
