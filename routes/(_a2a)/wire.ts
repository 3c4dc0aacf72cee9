// A2A 1.0's objects as JSON, which is shorter to write and to store than the SDK's own form.

export type TaskState = `TASK_STATE_${
  | "SUBMITTED"
  | "WORKING"
  | "COMPLETED"
  | "FAILED"
  | "CANCELED"}`;

export type Part =
  & ({ text: string } | { data: object } | { raw: string } | { url: string })
  & { filename?: string; mediaType?: string };

export interface Message {
  readonly messageId: string;
  readonly role: "ROLE_AGENT";
  readonly contextId: string;
  readonly taskId?: string;
  readonly parts: Part[];
}

export interface Artifact {
  readonly artifactId: string;
  readonly name: string;
  readonly parts: Part[];
  readonly metadata?: object;
}

export interface Task {
  readonly id: string;
  readonly contextId: string;
  readonly status: { state: TaskState; timestamp: string; message?: Message };
  readonly artifacts: Artifact[];
  readonly metadata?: object;
}

export type Reply = { task: Task } | { message: Message };

type About = { taskId: string; contextId: string };
export type Update =
  | { task: Task }
  | { statusUpdate: About & { status: Task["status"]; metadata: object } }
  | { artifactUpdate: About & { artifact: Artifact; lastChunk: true } };

export interface TaskPage {
  readonly tasks: Task[];
  readonly nextPageToken: string;
  readonly totalSize: number;
}

export function messageOf(parts: Part[], contextId: string, taskId?: string): Message {
  const messageId = crypto.randomUUID();
  return { messageId, role: "ROLE_AGENT", contextId: contextId || messageId, taskId, parts };
}

export function hasEnded({ status: { state } }: Task): boolean {
  return state !== "TASK_STATE_SUBMITTED" && state !== "TASK_STATE_WORKING";
}
