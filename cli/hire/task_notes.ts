import { AsyncLocalStorage } from "node:async_hooks";
import { lastActivity } from "../logs/read_logs.ts";
import type { Activity } from "../output/batch_progress.ts";

const MOST_REMEMBERED = 1000;

/** What many tasks' workers say at once, sorted into what the user must read and what just shows life. */
export class TaskNotes {
  /** The task that each of the batch's missions is for. */
  readonly tasks = new Map<string, string>();
  readonly #current = new AsyncLocalStorage<string>();
  readonly #activity = new Map<string, Activity>();
  readonly #said = new Set<string>();

  constructor(
    private readonly logsFolder: string,
    private readonly print: (text: string) => void,
  ) {}

  /** Runs `work`, with all that it says put down to `mission`. */
  about<T>(mission: string, work: () => T): T {
    return this.#current.run(mission, work);
  }

  /** Prints a line under its task's id, unless it only repeats itself. */
  readonly say = (line: string): void => {
    const task = this.tasks.get(this.#current.getStore() ?? "");
    const text = task === undefined ? line : `${task}: ${line.replaceAll("\n", "\n  ")}`;
    if (this.#said.has(text)) return;
    if (this.#said.size >= MOST_REMEMBERED) this.#said.clear();
    this.#said.add(text);
    this.print(text);
  };

  /** Takes a line of a work loop's, which starts with the mission that it is about. */
  readonly hearLoop = (line: string): void => {
    const [, mission = "", text] = /^([^\s:]+)(?: [^\s:]+)?: (.*)$/s.exec(line) ?? [];
    if (this.tasks.has(mission)) this.hear(mission, text!);
    else this.say(line);
  };

  hear(mission: string, text: string): void {
    this.#activity.set(mission, { text, at: Date.now() });
  }

  readonly activityOf = (mission: string): Activity | undefined => this.#activity.get(mission);

  /** Takes in what the commands of the `working` missions printed last. */
  async refresh(working: readonly string[]): Promise<void> {
    for (const mission of working) {
      const logged = await lastActivity(this.logsFolder, mission);
      if (!logged?.line || logged.at <= (this.#activity.get(mission)?.at ?? 0)) continue;
      this.#activity.set(mission, { text: logged.line, at: logged.at });
    }
  }
}
