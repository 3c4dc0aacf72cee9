import { type Preview, type PreviewLimits, previewOf } from "../../components/files/preview.ts";
import { type Attempt, attemptsOf } from "../../components/mission/attempts_of.ts";
import { isRefusal, unless } from "../../protocol/errors.ts";
import { eventsOf, type Hall } from "../../protocol/manifest/hall.ts";
import type { OutputOf } from "../../protocol/manifest/operations.ts";
import type { Event } from "../../protocol/mission/chain.ts";
import { parseReasons } from "../../protocol/mission/note.ts";
import type { Target } from "../../protocol/mission/patch_stack.ts";

/** A live page is drawn again after every event, so it reads this much of reasons at most. */
const REASONS_BYTES = 512 * 1024;
/** What a short note counts as, since each is a read of its own. */
const LEAST_NOTE_BYTES = 4 * 1024;

/** A mission's view, and its events up to that view's head, so that a page shows one moment. */
export async function readMission(
  hall: Hall,
  mission: string,
): Promise<{ view: OutputOf<"mission.get">; events: Event[] }> {
  const view = await hall.query("mission.get", { mission });
  const events = await Array.fromAsync(eventsOf(hall, view.id));
  return { view, events: events.slice(0, view.head.seq + 1) };
}

/** The digests of what was removed from a mission. */
export async function readRemoved(hall: Hall, mission: string): Promise<Set<string>> {
  const { removals } = await hall.query("mission.removals", { mission });
  return new Set(removals.map(({ payload }) => payload.file));
}

/** Every attempt, with the reasons against as many as a page has room for, from the newest back. */
export async function readAttempts(
  hall: Hall,
  mission: string,
  events: readonly Event[],
): Promise<Attempt[]> {
  const attempts = attemptsOf(events);
  let roomBytes = REASONS_BYTES;
  const shown = attempts.flatMap(({ failure }) => failure ?? []).reverse()
    .filter(({ note }) => (roomBytes -= Math.max(note.size, LEAST_NOTE_BYTES)) >= 0);
  await Promise.all(shown.map(async (failure) => {
    const bytes = await hall.file(mission, failure.note.digest).catch(unless("not_found"));
    failure.reasons = bytes ? parseReasons(bytes) : "removed";
  }));
  return attempts;
}

export function readPreview(
  hall: Hall,
  mission: string,
  file: { name: string; digest: string; target?: Target },
  limits: PreviewLimits,
): Promise<Preview> {
  return hall.file(mission, file.digest).then(
    (bytes) => previewOf(file.name, bytes, limits, file.target),
    (error) =>
      isRefusal(error, "not_found")
        ? { kind: "none", why: "This file was removed." }
        : Promise.reject(error),
  );
}
