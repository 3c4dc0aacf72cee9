import * as z from "zod";
import { isRefusal } from "../../protocol/errors.ts";
import type { Hall } from "../../protocol/manifest/hall.ts";
import { addressOf, STREAMS } from "../../protocol/manifest/openapi.ts";
import { SIGNED } from "../../protocol/manifest/operations.ts";
import { Status } from "../../protocol/mission/card.ts";
import { MissionId } from "../../protocol/mission/names.ts";
import type { MissionView } from "../../protocol/mission/view.ts";
import { parse } from "../../protocol/parse.ts";
import { A2aError, a2aError, badParams, noSuchTask } from "./errors.ts";
import type { Listing } from "./handler.ts";
import type { Artifact, Task, TaskPage, TaskState, Update } from "./wire.ts";

export const TASK_STATES: Record<Status, TaskState> = {
  recruiting: "TASK_STATE_SUBMITTED",
  signing: "TASK_STATE_SUBMITTED",
  working: "TASK_STATE_WORKING",
  settling: "TASK_STATE_WORKING",
  completed: "TASK_STATE_COMPLETED",
  failed: "TASK_STATE_FAILED",
  expired: "TASK_STATE_FAILED",
  cancelled: "TASK_STATE_CANCELED",
};

const Cancellation = z.object(SIGNED["mission.send"].input.shape);

interface MissionTask extends Task {
  readonly metadata: Pick<MissionView, "status" | "ending" | "head" | "requester"> & {
    title: string;
  };
}

/** Missions as A2A tasks. Everything is read through the door, so any instance can answer. */
export class MissionTasks {
  constructor(private readonly hall: Hall, private readonly origin: string) {}

  async get(id: string): Promise<MissionTask> {
    const view = await this.hall.query("mission.get", { mission: id }).catch((error) => {
      throw isRefusal(error, "not_found") ? noSuchTask(id) : error;
    });
    const { status, ending, head, requester, posting: { title } } = view;
    const newest = { mission: id, from: head.seq, limit: 1 };
    const { events } = await this.hall.query("mission.events", newest);
    return {
      id,
      contextId: id,
      status: { state: TASK_STATES[status], timestamp: new Date(events[0]!.at).toISOString() },
      artifacts: [...this.#outputs(view), ...ending ? [await this.#receipt(id)] : []],
      metadata: { status, ending, head, requester, title },
    };
  }

  async list(listing: Listing): Promise<TaskPage> {
    const { contextId, status, statusTimestampAfter, pageSize, pageToken } = listing;
    const statuses = Status.options.filter((name) => !status || TASK_STATES[name] === status);
    if (statuses.length === 0 || (contextId && !MissionId.safeParse(contextId).success)) {
      return { tasks: [], nextPageToken: "", totalSize: 0 };
    }
    const { missions, total, cursor = "" } = await this.hall.query("mission.recent", {
      statuses: statuses.join(),
      only: contextId || undefined,
      since: statusTimestampAfter ? Math.max(0, Date.parse(statusTimestampAfter)) : undefined,
      limit: pageSize,
      cursor: pageToken || undefined,
    });
    const tasks: Task[] = [];
    // One at a time, so that a listing takes its turn among other callers.
    for (const id of missions) tasks.push(await this.get(id));
    return { tasks, nextPageToken: cursor, totalSize: total };
  }

  /** One status update for each event after `start`, and before it any artifact that is new. */
  async *follow(start: MissionTask, signal: AbortSignal): AsyncIterable<Update> {
    const about = { taskId: start.id, contextId: start.contextId };
    let [told, newest] = [start, start];
    for await (const event of this.hall.watch(start.id, start.metadata.head.seq + 1, signal)) {
      if (event.seq > newest.metadata.head.seq) newest = await this.get(start.id);
      // A final state ends the stream, so a state is told only with the event that it was read at.
      if (event.seq === newest.metadata.head.seq) {
        for (const artifact of newest.artifacts) {
          if (told.artifacts.some(({ artifactId }) => artifactId === artifact.artifactId)) continue;
          yield { artifactUpdate: { ...about, artifact, lastChunk: true } };
        }
        told = newest;
      }
      const status = { state: told.status.state, timestamp: new Date(event.at).toISOString() };
      yield { statusUpdate: { ...about, status, metadata: { event } } };
    }
  }

  async cancel({ id }: Task, metadata: unknown): Promise<Task> {
    if (!(metadata instanceof Object && "command" in metadata)) {
      throw a2aError(
        "TASK_NOT_CANCELABLE",
        "not_requester",
        "Only its requester's signature cancels a mission.",
        "Put a signed cancel command in metadata.command.",
      );
    }
    const input = parse(Cancellation, metadata, "The metadata");
    const { mission, body } = input.command.payload;
    if (mission !== id || body.type !== "cancel") {
      const message = "The command does not cancel this task's mission.";
      throw badParams("metadata.command", message, "Sign a cancel command for it.");
    }
    await this.hall.send("mission.send", input).catch((error) => {
      const isBarred = isRefusal(error, "not_requester", "not_party", "wrong_state");
      throw isBarred ? new A2aError("TASK_NOT_CANCELABLE", error) : error;
    });
    return await this.get(id);
  }

  #outputs({ id: mission, roles }: MissionView): Artifact[] {
    return roles.filter(({ status }) => status === "accepted").flatMap((role) =>
      role.submission!.outputs.map(({ name, file }) => ({
        artifactId: `${role.name}/${name}`,
        name,
        parts: [{
          url: this.origin + addressOf(STREAMS["file.get"], { mission, digest: file.digest, name }),
          filename: name,
          mediaType: "application/octet-stream",
        }],
        metadata: { role: role.name, ...file },
      }))
    );
  }

  async #receipt(mission: string): Promise<Artifact> {
    const data = await this.hall.query("mission.receipt", { mission });
    const parts = [{ data, mediaType: "application/json" }];
    return { artifactId: "receipt", name: "receipt", parts };
  }
}
