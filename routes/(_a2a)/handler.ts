import * as a2a from "@a2a-js/sdk";
import type { A2ARequestHandler } from "@a2a-js/sdk/server";
import * as z from "zod";
import { LIMITS } from "../../protocol/limits.ts";
import { parse } from "../../protocol/parse.ts";
import { a2aError, badParams, ended } from "./errors.ts";
import { hasEnded, type Reply, type Task, type TaskPage, type Update } from "./wire.ts";

const MOST_PARTS = 16;
const DEFAULT_PAGE = 20;

const Id = z.string().max(200);
const History = z.int().min(0).optional();
const Named = z.object({ id: Id.min(1), historyLength: History });
const Sent = z.object({
  message: z.object({
    messageId: Id.min(1),
    contextId: Id,
    taskId: Id,
    role: z.literal(a2a.Role.ROLE_USER, "must be the user's role"),
    parts: z.array(z.object({
      mediaType: z.string().max(200),
      content: z.discriminatedUnion("$case", [
        z.object({ $case: z.literal(["text", "url"]), value: z.string() }),
        z.object({ $case: z.literal("raw"), value: z.instanceof(Uint8Array) }),
        z.object({ $case: z.literal("data"), value: z.unknown() }),
      ], "must be there: give the part one of text, data and raw"),
    })).min(1).max(MOST_PARTS),
  }),
});
const Listing = z.object({
  contextId: Id,
  status: z.int().min(0, "is not a task state").transform((state) =>
    state ? a2a.taskStateToJSON(state) : undefined
  ),
  pageSize: z.int().min(1).max(LIMITS.pageItems).default(DEFAULT_PAGE),
  pageToken: Id,
  historyLength: History,
  statusTimestampAfter: z.iso.datetime({ offset: true }).optional(),
  includeArtifacts: z.boolean().default(false),
});

export type Incoming = z.infer<typeof Sent>["message"];
export type Listing = z.infer<typeof Listing>;

/** What differs between the hall and a reference agent, as one caller reaches them. */
export interface Service {
  /** `bodyBytes` is the size of the request that carried the message. */
  send(message: Incoming, bodyBytes: number): Promise<Reply>;
  /** Throws `TASK_NOT_FOUND`. */
  task(id: string): Promise<Task>;
  list(listing: Listing): Promise<TaskPage>;
  /** Absent where every task ends within its request. */
  readonly open?: {
    follow(task: Task, signal: AbortSignal): AsyncIterable<Update>;
    cancel(task: Task, metadata: unknown): Promise<Task>;
  };
}

/**
 * A2A's rules over a service, for one request. The SDK's own handler keeps running tasks in one
 * instance's memory, so it is not used.
 */
export class RequestHandler implements A2ARequestHandler {
  /** What a call threw. The SDK would send its text to the caller, and drop its details. */
  failure: unknown;

  constructor(
    private readonly service: Service,
    private readonly bodyBytes: number,
    private readonly gone: AbortSignal,
  ) {}

  /** The SDK asks only so as to learn whether it may stream. */
  getAgentCard(): Promise<a2a.AgentCard> {
    return Promise.resolve(a2a.AgentCard.fromJSON({ capabilities: { streaming: true } }));
  }

  sendMessage(request: a2a.SendMessageRequest): Promise<a2a.Message | a2a.Task> {
    return this.#noting(async () => {
      const reply = await this.#send(request);
      return "task" in reply ? a2a.Task.fromJSON(reply.task) : a2a.Message.fromJSON(reply.message);
    });
  }

  async *sendMessageStream(request: a2a.SendMessageRequest): AsyncGenerator<a2a.StreamResponse> {
    yield a2a.StreamResponse.fromJSON(await this.#send(request));
  }

  getTask(request: a2a.GetTaskRequest): Promise<a2a.Task> {
    return this.#noting(async () => a2a.Task.fromJSON(await this.#named(request)));
  }

  listTasks(request: a2a.ListTasksRequest): Promise<a2a.ListTasksResponse> {
    return this.#noting(async () => {
      const listing = parse(Listing, request, "The request");
      const { tasks, nextPageToken, totalSize } = await this.service.list(listing);
      return a2a.ListTasksResponse.fromJSON({
        tasks: listing.includeArtifacts ? tasks : tasks.map((task) => ({ ...task, artifacts: [] })),
        nextPageToken,
        pageSize: listing.pageSize,
        totalSize,
      });
    });
  }

  cancelTask(request: a2a.CancelTaskRequest): Promise<a2a.Task> {
    return this.#noting(async () => {
      const task = await this.#named(request);
      if (hasEnded(task) || !this.service.open) throw ended("TASK_NOT_CANCELABLE");
      return a2a.Task.fromJSON(await this.service.open.cancel(task, request.metadata));
    });
  }

  async *resubscribe(request: a2a.SubscribeToTaskRequest): AsyncGenerator<a2a.StreamResponse> {
    const task = await this.#named(request);
    if (hasEnded(task) || !this.service.open) throw ended("UNSUPPORTED_OPERATION");
    yield a2a.StreamResponse.fromJSON({ task });
    for await (const update of this.service.open.follow(task, this.gone)) {
      yield a2a.StreamResponse.fromJSON(update);
    }
  }

  getAuthenticatedExtendedAgentCard = (): Promise<never> =>
    this.#noting(() => {
      const message = "There is no extended card.";
      throw a2aError("UNSUPPORTED_OPERATION", "not_found", message, "Read the public one.");
    });

  createTaskPushNotificationConfig = (): Promise<never> => this.#noting(refusePush);
  getTaskPushNotificationConfig = this.createTaskPushNotificationConfig;
  listTaskPushNotificationConfigs = this.createTaskPushNotificationConfig;
  deleteTaskPushNotificationConfig = this.createTaskPushNotificationConfig;

  async #send(request: a2a.SendMessageRequest): Promise<Reply> {
    const { message } = parse(Sent, request, "The request");
    if (request.configuration?.taskPushNotificationConfig) refusePush();
    if (message.taskId) {
      const task = await this.service.task(message.taskId);
      if (message.contextId && message.contextId !== task.contextId) {
        throw badParams("message.contextId", "The task is of another context.", "Leave it out.");
      }
      if (hasEnded(task)) throw ended("UNSUPPORTED_OPERATION");
      message.contextId = task.contextId;
    }
    return await this.service.send(message, this.bodyBytes);
  }

  #named(request: unknown): Promise<Task> {
    return this.service.task(parse(Named, request, "The request").id);
  }

  async #noting<T>(call: () => Promise<T>): Promise<T> {
    try {
      return await call();
    } catch (error) {
      throw this.failure = error;
    }
  }
}

function refusePush(): never {
  const message = "There are no push notifications.";
  throw a2aError(
    "PUSH_NOTIFICATION_NOT_SUPPORTED",
    "invalid_input",
    message,
    "Use SubscribeToTask.",
  );
}
