import type { Status } from "../protocol/mission/card.ts";

export function boardAddress(status?: Status, cursor?: string): string {
  const query = new URLSearchParams({ ...status && { status }, ...cursor && { cursor } });
  return query.size > 0 ? `/?${query}` : "/";
}

export function missionAddress(mission: string): string {
  return `/missions/${mission}`;
}

export function apiAddress(
  mission: string,
  part: "stream" | "dossier" | "receipt" | "events",
): string {
  return `/api/v1/missions/${mission}/${part}`;
}

export function fileAddress(mission: string, digest: string, name: string): string {
  return `/api/v1/missions/${mission}/files/${digest}?${new URLSearchParams({ name })}`;
}
