import { digestOf, digestOfJson, hexOf } from "../../protocol/trust/digest.ts";
import type { HallInstance } from "../../actors/hall.ts";
import { noSuchTask } from "./errors.ts";
import type { Incoming } from "./handler.ts";
import { type Artifact, messageOf, type Task } from "./wire.ts";

const LIFE_MS = 3_600_000;
const ID = /^[0-9a-f]{32}$/;

export type TaskResult = { readonly artifact: Artifact } | { readonly failure: string };

export function guideOf(text: string): TaskResult {
  const parts = [{ text, mediaType: "text/plain" }];
  return { artifact: { artifactId: "guide", name: "guide", parts } };
}

/** One agent's tasks that end within their request. Whoever has the id can read one, for an hour. */
export class OneShotTasks {
  constructor(
    private readonly instance: HallInstance,
    private readonly agent: string,
    private readonly address: string | undefined,
  ) {}

  async get(id: string): Promise<Task> {
    const task = ID.test(id) && await this.#kept(id);
    if (!task) throw noSuchTask(id);
    return task;
  }

  /** The id follows from the whole message, so one that is sent again gets its first task. */
  async run(message: Incoming, work: () => TaskResult | Promise<TaskResult>): Promise<Task> {
    const parts = message.parts.map((
      { mediaType, content: { $case, value } },
    ) => [mediaType, $case, $case === "raw" ? digestOf(value) : value ?? null]);
    const id = hexOf(digestOfJson([this.agent, { ...message, parts }])).slice(0, 32);
    const earlier = await this.#kept(id);
    if (earlier) return earlier;

    this.instance.charge(this.address);
    const outcome = await work();
    const contextId = message.contextId || id;
    const timestamp = new Date().toISOString();
    const task: Task = "artifact" in outcome
      ? {
        id,
        contextId,
        status: { state: "TASK_STATE_COMPLETED", timestamp },
        artifacts: [outcome.artifact],
      }
      : {
        id,
        contextId,
        status: {
          state: "TASK_STATE_FAILED",
          timestamp,
          message: messageOf([{ text: outcome.failure }], contextId, id),
        },
        artifacts: [],
      };
    await this.instance.keep(`a2a ${this.agent} ${id}`, task, LIFE_MS);
    return task;
  }

  #kept(id: string): Promise<Task | undefined> {
    return this.instance.kept(`a2a ${this.agent} ${id}`) as Promise<Task | undefined>;
  }
}
