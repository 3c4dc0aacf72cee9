import type { BatchState } from "../../client/hire/batch.ts";
import type { MissionId } from "../../protocol/mission/names.ts";
import { clip } from "../../protocol/rules/reasons.ts";
import { formatDuration } from "../../protocol/text/duration.ts";
import { type BatchLine, batchLines, inColumns, tallyOf } from "./batch_lines.ts";
import type { Terminal } from "./terminal.ts";

/** With plain lines, the longest that nothing is said. */
const SILENCE_MS = 30_000;
const MOST_REMINDED = 10;
const ACTIVITY_CHARS = 160;
const RECENT_MS = 5000;

/** The last thing that happened in a mission on this machine. */
export interface Activity {
  readonly text: string;
  readonly at: number;
}

/** A batch as it moves: a table that is redrawn at a terminal, and a line a change elsewhere. */
export class BatchProgress implements Disposable {
  readonly #said = new Map<MissionId, string>();
  #saidAt: number | undefined;

  constructor(
    private readonly terminal: Pick<Terminal, "progress" | "redraw" | "liveRows">,
    private readonly activityOf: (mission: MissionId) => Activity | undefined = () => undefined,
    private readonly hasOwnHelpers = false,
  ) {}

  /** `now` is the time by the hall's clock. */
  update(batch: BatchState, now: number): void {
    const lines = batchLines(batch, now, this.hasOwnHelpers);
    if (lines.length === 0) return;
    const tally = `${batch.name}: ${tallyOf(batch.tasks)}.`;
    const room = this.terminal.liveRows;
    if (room === undefined) return this.#tell(lines, tally, now);
    const shown = new Set(mostPressing(lines, room - 1));
    const rows = lines.filter((line) => shown.has(line)).map((line) => this.#cells(line, now));
    this.terminal.redraw([...inColumns(rows), tally]);
  }

  [Symbol.dispose](): void {
    this.terminal.redraw([]);
  }

  #tell(lines: readonly BatchLine[], tally: string, now: number): void {
    const isFirst = this.#saidAt === undefined;
    const changed = lines.filter(({ mission, state, holder, attempt }) => {
      const before = this.#said.get(mission.mission);
      this.#said.set(mission.mission, [state, holder, attempt].join());
      const isNews = state !== "waiting" && !(isFirst && mission.closedAt);
      return isNews && before !== this.#said.get(mission.mission);
    });
    const isLong = isFirst || now - this.#saidAt! >= SILENCE_MS;
    if (changed.length === 0 && !isLong) return;
    this.#saidAt = now;
    const open = lines.filter(({ mission }) => !mission.closedAt);
    const told = changed.length > 0 || isFirst ? changed : mostPressing(open, MOST_REMINDED);
    const text = told.map((line) => this.#cells(line, now).filter(Boolean).join("  "));
    this.terminal.progress([...text, ...isLong ? [tally] : []].join("\n"));
  }

  #cells(line: BatchLine, now: number): string[] {
    const { mission, task, state, holder, attempt, time, cost, waits } = line;
    const activity = mission.closedAt ? undefined : this.activityOf(mission.mission);
    const last = activity && state === "working" && !waits
      ? ageOf(activity, now) + clip(activity.text.replace(/\s+/g, " "), ACTIVITY_CHARS)
      : this.hasOwnHelpers && state === "checking"
      ? "running the tests"
      : waits;
    return [task, state, holder, attempt, time, cost, last];
  }
}

function ageOf({ at }: Activity, now: number): string {
  return now - at < RECENT_MS ? "" : `${formatDuration(now - at, 1)} ago: `;
}

/** Those under way come first, then those that went wrong, and those that wait. */
function mostPressing(lines: readonly BatchLine[], most: number): BatchLine[] {
  const rank = ({ state, mission }: BatchLine): number =>
    state === "completed" ? 3 : state === "waiting" ? 2 : mission.closedAt ? 1 : 0;
  return lines.toSorted((a, b) => rank(a) - rank(b)).slice(0, Math.max(0, most));
}
