// The entry of a checker process. It has no permissions: files reach it through its input.
import type { ReadFile } from "../../protocol/mission/files.ts";
import { frame, frames } from "./frames.ts";
import { type JobName, JOBS, type Reply } from "./jobs.ts";

const input = frames<unknown>(Deno.stdin.readable);
const output = Deno.stdout.writable.getWriter();
const reply = (message: Reply): Promise<void> => output.write(frame(message));

// The hall answers requests in order, and the generator hands its values out in the same order.
const read: ReadFile = async (file) => {
  const [, answer] = await Promise.all([reply({ read: file }), input.next()]);
  return answer.value as Uint8Array | undefined;
};

await reply({ started: true });
for await (const message of input) {
  const { job, given } = message as { job: JobName; given: never };
  try {
    await reply({ done: await JOBS[job](given, read) });
  } catch (error) {
    await reply({ failed: error instanceof Error ? error.stack ?? error.message : String(error) });
  }
}
