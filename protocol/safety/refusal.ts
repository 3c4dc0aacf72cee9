import { type ErrorBody, GuildError, type Problem } from "../errors.ts";
import { groupBy } from "../group_by.ts";
import type { Hit, HitKind } from "./hit.ts";
import { SAFETY_LIMITS } from "./limits.ts";
import { groupPaths } from "./path_groups.ts";
import { CONTACT_KINDS } from "./scan.ts";
import { canWaiveInProse, type Waiver } from "./waivers.ts";

export interface Exposure extends Hit {
  /** The file or field. */
  readonly place: string;
  readonly inFile?: true;
  /** What a waiver would have to name, where one can. */
  readonly path?: string;
  readonly prose?: string;
}

/** The mission file that is being refused, whose author can still add waivers. */
export interface Waivable {
  readonly allow: readonly Waiver[];
  readonly isJson: boolean;
  /** Whether it pins a rules version that has no waivers. */
  readonly isPinned: boolean;
}

/** Hits of one kind that lie together, and where a waiver for them would point. */
interface Group {
  readonly hits: readonly Exposure[];
  readonly path?: string;
  readonly prose?: string;
}

const SHOWN = 3;

/** The refusal of some hits. It keeps them, for a form that offers each one's waiver as a control. */
export class UnsafeContent extends GuildError {
  readonly #exposures: readonly Exposure[];

  constructor(
    exposures: readonly Exposure[],
    message: string,
    details: Pick<ErrorBody, "where" | "problems" | "next">,
  ) {
    super("unsafe_content", message, details);
    this.#exposures = exposures;
  }

  get exposures(): readonly Exposure[] {
    return this.#exposures;
  }
}

/**
 * Throws one refusal that counts every hit, in groups by kind and place, and never says what was
 * found. For a `mission`, it ends with the waivers that would let them pass.
 */
export function refuseExposures(exposures: readonly Exposure[], mission?: Waivable): void {
  if (exposures.length === 0) return;
  const order = new Map(exposures.map((hit, index) => [hit, index]));
  const groups = groupsOf(exposures, SAFETY_LIMITS.waivers - (mission?.allow.length ?? 0))
    .sort(({ hits: [a] }, { hits: [b] }) =>
      Number(isContact(a!)) - Number(isContact(b!)) || order.get(a!)! - order.get(b!)!
    );
  const count = countOf(exposures);
  const things = count === 1 ? "One thing" : `${count} things`;
  throw new UnsafeContent(exposures, `${things} here must not go public.`, {
    where: groups[0]!.hits[0]!.place,
    problems: groups.map(problemOf),
    next: [
      "Mend these and try again: nothing was stored, and no attempt was spent.",
      ...mission ? missionCures(groups, mission) : senderCures(exposures),
    ].join("\n"),
  });
}

function isContact({ kind }: Hit): boolean {
  return (CONTACT_KINDS as readonly HitKind[]).includes(kind);
}

function countOf(hits: readonly Hit[]): number {
  return hits.reduce((sum, { more = 1 }) => sum + more, 0);
}

/** The groups, of which no more than `room` need a waiver if that can be. */
function groupsOf(exposures: readonly Exposure[], room: number): Group[] {
  const fields = new Set(exposures.flatMap(({ prose }) => prose ?? [])).size;
  const kinds = new Set(exposures.flatMap(({ path, kind }) => path ? kind : [])).size;
  const most = Math.max(1, Math.floor((room - fields) / kinds));
  return [...groupBy(exposures, ({ kind }) => kind).values()].flatMap((hits): Group[] => {
    const byPath = groupBy(hits.filter(({ path }) => path), ({ path }) => path!);
    const byField = groupBy(hits.filter(({ prose }) => prose), ({ prose }) => prose!);
    const others = hits.filter(({ path, prose }) => !path && !prose);
    const byPlace = [...groupBy(others, ({ place }) => place).values()];
    const wanted = isContact(hits[0]!) ? SAFETY_LIMITS.contactGroups : SAFETY_LIMITS.groups;
    if (byPlace.length > wanted) byPlace.push(byPlace.splice(wanted - 1).flat());
    return [
      ...groupPaths([...byPath.keys()], wanted, most)
        .map(({ glob, paths }) => ({ path: glob, hits: paths.flatMap((at) => byPath.get(at)!) })),
      ...[...byField].map(([prose, hits]) => ({ prose, hits })),
      ...byPlace.map((hits) => ({ hits })),
    ];
  });
}

function problemOf({ hits, path, prose }: Group): Problem {
  const { kind, place, line, fix } = hits[0]!;
  const places = [...groupBy(hits, ({ place }) => place).values()];
  const sorts = some([...new Set(hits.filter(({ more }) => !more).map(({ what }) => what))]);
  const count = countOf(hits);
  if (places.length === 1) {
    const lines = [...new Set(hits.map(({ line }) => String(line)))];
    const extent = count > 1 ? ` (${count} hits; lines ${some(lines)})` : "";
    return { where: `${place}, line ${line}`, message: `${kind}: ${sorts}${extent}. ${fix}` };
  }
  const firsts = some(places.map(([first]) => `${first!.place}:${first!.line}`));
  const noun = hits.every(({ inFile }) => inFile) ? "files" : "places";
  return {
    where: path ?? prose ?? `${place} and others`,
    message: `${kind}: ${sorts} (${count} hits in ${places.length} ${noun}: ${firsts}). ${fix}`,
  };
}

function some(items: readonly string[]): string {
  return items.slice(0, SHOWN).join(", ") + (items.length > SHOWN ? ", ..." : "");
}

function senderCures(exposures: readonly Exposure[]): string[] {
  return exposures.some((hit) => hit.inFile && isContact(hit))
    ? [
      "If a file's contacts are public already, declare that: public: [email, phone], or --public.",
    ]
    : [];
}

function missionCures(groups: readonly Group[], { allow, isJson, isPinned }: Waivable): string[] {
  const waivable = groups.filter(({ path, prose, hits }) =>
    path || prose && canWaiveInProse(hits[0]!.kind)
  );
  const cures = groups.some(({ hits }) => hits[0]!.inFile)
    ? ["To leave files out of a folder, give the input as { path: FOLDER, exclude: [GLOB] }."]
    : [];
  if (waivable.length === 0) return cures;
  const waivers = merged([
    ...allow,
    ...waivable.map(({ path, prose, hits }) => ({ path, prose, kinds: [hits[0]!.kind] })),
  ]);
  if (waivers.length > SAFETY_LIMITS.waivers) {
    const limit = `a mission has ${SAFETY_LIMITS.waivers} waivers at most`;
    return [...cures, `To waive them, first widen or join those under scan.allow: ${limit}.`];
  }
  return [
    ...cures,
    ...waivable.length < groups.length ? ["Some cannot be waived, and must be mended."] : [],
    "If they are meant to be public, waive them on the record: " +
    (isPinned ? "remove rulesVersion, and " : "") +
    (allow.length > 0 ? "replace the mission's scan with this." : "add this to the mission") +
    (allow.length > 0 ? "" : isJson ? ", after its first brace." : "."),
    ...isJson ? jsonLines(waivers) : yamlLines(waivers),
  ];
}

/** One waiver for each path and field. */
function merged(waivers: readonly Waiver[]): Waiver[] {
  return [...groupBy(waivers, ({ path, prose }) => `${prose} ${path}`).values()]
    .map((same) => ({ ...same[0], kinds: [...new Set(same.flatMap(({ kinds }) => kinds))] }));
}

function yamlLines(waivers: readonly Waiver[]): string[] {
  const entries = waivers.map(({ path, prose, kinds }) => {
    const place = path ? `path: ${JSON.stringify(path)}` : `prose: ${prose}`;
    return `    - { ${place}, kinds: [${kinds.join(", ")}] }`;
  });
  return ["scan:", "  allow:", ...entries];
}

function jsonLines(waivers: readonly Waiver[]): string[] {
  const entries = waivers.map((waiver) => `  ${JSON.stringify(waiver)}`).join(",\n");
  return ['"scan": { "allow": [', entries, "] },"];
}
