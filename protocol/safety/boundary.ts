import { GuildError } from "../errors.ts";
import type { Command } from "../mission/command.ts";
import type { PublicKinds } from "../mission/names.ts";
import type { Posting } from "../mission/posting_schema.ts";
import { formatPath } from "../parse.ts";
import type { ScanMode } from "./mode.ts";
import { type Hit, scanFile, scanText, WAIVABLE } from "./scan.ts";

// What the hall's doors and the client both do with the scanner's hits.

const MOST_LISTED = 200;

export interface Exposure extends Hit {
  /** The file or field. */
  readonly place: string;
}

export interface Outgoing {
  readonly name: string;
  readonly bytes: Uint8Array;
  readonly public: PublicKinds;
}

export interface FileScan {
  readonly exposures: Exposure[];
  /** The kinds that the file holds and that its sender declared public. */
  readonly holds: PublicKinds;
}

export function scanOutgoing(
  { name, bytes, public: declared }: Outgoing,
  mode: ScanMode,
): FileScan {
  const hits = scanFile(name, bytes, mode);
  const holds = WAIVABLE.filter((kind) =>
    declared.includes(kind) && hits.some((hit) => hit.kind === kind)
  );
  const exposed = hits.filter(({ kind }) => !(holds as string[]).includes(kind));
  // A refusal names the file, so a name that is itself the secret stays out of it.
  const place = exposed.length > 0 && scanText(name).length > 0 ? "(a file's name)" : name;
  return { holds, exposures: exposed.map((hit) => ({ ...hit, place })) };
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
  return scanProse({
    // A random id is no secret, though it may look like one under some names.
    command: /^[0-9a-f-]{36}$/.test(id) ? [] : id,
    coordinator: "coordinator" in body && !/^[0-9a-f-]{36}$/.test(body.coordinator)
      ? body.coordinator
      : [],
    skills: "skills" in body ? body.skills : [],
    results: body.type === "verdict" ? body.results.map(({ code }) => code) : [],
  }, mode);
}

/** The hits in a posting, placed as the mission file has them. */
export function scanPosting(
  { title, goal, inputs, sealed, helpers, roles, settlement }: Posting,
  mode: ScanMode,
): Exposure[] {
  return scanProse({
    title,
    goal,
    helpers,
    settlement: Object.fromEntries(settlement?.steps.map((step) => [step.name, step]) ?? []),
    declarations: settlement?.declarations.map(({ payload: { key: _, ...declared } }) => declared),
    inputs: inputs.map((input) => input.kind === "git" ? [input.name, input.url] : input.name),
    sealed: sealed.map(({ name }) => name),
    roles: Object.fromEntries(roles.map(({ name, skills, brief, outputs }) => [name, {
      skills,
      brief,
      outputs: Object.fromEntries(outputs.map(({ name, rules }) => [name, rules])),
    }])),
  }, mode);
}

/** Throws one refusal that lists every hit by place, line and kind, and never what was found. */
export function refuseExposures(exposures: readonly Exposure[]): void {
  if (exposures.length === 0) return;
  const canWaive = ({ kind }: Exposure): number =>
    Number((WAIVABLE as readonly string[]).includes(kind));
  const listed = exposures.toSorted((a, b) => canWaive(a) - canWaive(b)).slice(0, MOST_LISTED);
  const more = exposures.length - listed.length;
  const count = exposures.length === 1 ? "One thing" : `${exposures.length} things`;
  const rest = more > 0 ? ` The first ${MOST_LISTED} are listed.` : "";
  throw new GuildError("unsafe_content", `${count} here must not go public.${rest}`, {
    where: listed[0]!.place,
    problems: listed.map(({ place, line, kind, what, fix }) => ({
      where: `${place}, line ${line}`,
      message: `${kind}: ${what}. ${fix}`,
    })),
    next: "Mend these and try again: nothing was stored, and no attempt was spent." +
      (exposures.some(canWaive)
        ? " To declare a file's contacts public, give it as { path: ..., public: [email, phone] }."
        : ""),
  });
}
