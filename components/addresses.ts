import { RULES_VERSION, VERSION_PARAMETER } from "../protocol/versions.ts";

type Query = Readonly<Record<string, string | number | undefined>>;

/** `path`, with those of `query`'s fields that have a value. */
export function addressOf(path: string, query: Query = {}): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== "");
  const search = new URLSearchParams(given.map(([name, value]) => [name, String(value)]));
  return search.size > 0 ? `${path}?${search}` : path;
}

export function missionAddress(mission: string): string {
  return `/missions/${mission}`;
}

export { batchAddress } from "../protocol/mission/batch_label.ts";

/** A task's page, below its batch's. */
export function taskAddress(batch: string, id: string): string {
  return addressOf(`${batch}/task`, { id });
}

/** A mission's page, with its scene at an event, scrolled to the element `target`. */
export function eventAddress(mission: string, event: number, target: string): string {
  return `${addressOf(missionAddress(mission), { event })}#${target}`;
}

export function profileAddress(agent: string, query?: Query): string {
  return addressOf(`/profiles/${agent}`, query);
}

/** The page that shows a file. */
export function previewAddress(mission: string, digest: string, name: string): string {
  return addressOf(`${missionAddress(mission)}/files/${digest}`, { name });
}

export function apiAddress(
  mission: string,
  part: "stream" | "dossier" | "receipt" | "events",
  query: Query = {},
): string {
  const path = `/api/v1/missions/${mission}/${part}`;
  return addressOf(path, { ...query, [VERSION_PARAMETER]: RULES_VERSION });
}

/** A file's download. That of a folder, whose name ends in a slash, is its listing. */
export function fileAddress(mission: string, digest: string, name: string): string {
  const saved = name.replace(/\/$/, ".json");
  return addressOf(`/api/v1/missions/${mission}/files/${digest}`, { name: saved });
}
