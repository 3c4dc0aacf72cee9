import { type Preview, type PreviewLimits, previewOf } from "../../components/files/preview.ts";
import { isRefusal } from "../../protocol/errors.ts";
import { eventsOf, type Hall } from "../../protocol/manifest/hall.ts";
import type { OutputOf } from "../../protocol/manifest/operations.ts";
import type { Event } from "../../protocol/mission/chain.ts";

/** A mission's view, and its events up to that view's head, so that a page shows one moment. */
export async function readMission(
  hall: Hall,
  mission: string,
): Promise<{ view: OutputOf<"mission.get">; events: Event[] }> {
  const view = await hall.query("mission.get", { mission });
  const events = await Array.fromAsync(eventsOf(hall, view.id));
  return { view, events: events.slice(0, view.head.seq + 1) };
}

export function readPreview(
  hall: Hall,
  mission: string,
  file: { name: string; digest: string },
  limits: PreviewLimits,
): Promise<Preview> {
  return hall.file(mission, file.digest).then(
    (bytes) => previewOf(file.name, bytes, limits),
    (error) =>
      isRefusal(error, "not_found")
        ? { kind: "none", why: "This file was removed." }
        : Promise.reject(error),
  );
}
