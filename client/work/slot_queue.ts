import type { Duty } from "../../protocol/manifest/operations.ts";
import type { Agent } from "../agent.ts";
import { Moves } from "../moves.ts";
import type { Alarm } from "./alarm.ts";
import { giveSigns } from "./signs_of_life.ts";

/** Work that is due and has no slot. Its clock runs, so it gets signs of life, and a last moment. */
export class SlotQueue {
  #waiting = new Map<string, { since: number; left: AbortController }>();

  constructor(
    private readonly agent: Agent,
    private readonly alarm: Alarm,
    private readonly report?: (line: string) => void,
  ) {}

  /** Makes `duties` the queue. Gives one that has waited for half of its time, if any has. */
  update(duties: readonly Duty[], stop: AbortSignal): Duty | undefined {
    const before = this.#waiting;
    this.#waiting = new Map();
    let overdue: Duty | undefined;
    for (const duty of duties) {
      const key = `${duty.mission} ${duty.role}`;
      const entry = before.get(key) ?? this.#enter(duty, stop);
      before.delete(key);
      this.#waiting.set(key, entry);
      if (!this.alarm.isAhead((entry.since + (duty.deadline ?? Infinity)) / 2)) overdue ??= duty;
    }
    for (const { left } of before.values()) left.abort();
    return overdue;
  }

  #enter({ mission, role }: Duty, stop: AbortSignal): { since: number; left: AbortController } {
    const left = new AbortController();
    const report = (line: string): void => this.report?.(`${mission} ${role}: ${line}`);
    report("is next, as soon as a slot is free.");
    Moves.in(this.agent, mission).then(
      (moves) => giveSigns(moves, role!, AbortSignal.any([stop, left.signal]), report),
      (error) => stop.aborted || report(`its mission could not be read: ${error.message}`),
    );
    return { since: this.agent.now(), left };
  }
}
