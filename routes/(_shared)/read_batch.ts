import { batchAt } from "../../client/hire/batch.ts";
import { batchAddress } from "../../components/addresses.ts";
import type { Entry } from "../../components/batch/decision.ts";
import type { PreviewLimits } from "../../components/files/preview.ts";
import { LIMITS } from "../../protocol/limits.ts";
import type { Profiles } from "../../protocol/manifest/agent.ts";
import type { Hall } from "../../protocol/manifest/hall.ts";
import type { BatchTask } from "../../protocol/mission/batch.ts";
import { patchTargetOf } from "../../protocol/mission/patch_stack.ts";
import type { AgentId } from "../../protocol/trust/keys.ts";
import { readPreview } from "./read_mission.ts";

/** A live page is drawn again every few seconds, so it reads one small file of each entry. */
const ENTRY_FILE: PreviewLimits = { bytes: 128 * 1024, lines: 50 };

export interface BatchPage {
  readonly name: string;
  readonly address: string;
  readonly requester: AgentId;
  readonly tasks: readonly BatchTask[];
  readonly roster: { agents: Profiles; hall: AgentId };
  readonly now: number;
}

export async function readBatchPage(hall: Hall, agent: string, name: string): Promise<BatchPage> {
  const requester = await hall.query("agent.get", { agent });
  const { tasks, agents } = await batchAt(hall, requester.id, name);
  const { now, key } = await hall.query("hall.get", {});
  return {
    ...{ name, tasks, now },
    address: batchAddress(requester.id, name),
    requester: requester.id,
    roster: { agents: { ...agents, [requester.id]: requester }, hall: key },
  };
}

/** What each mission of a task's newest round has delivered. */
export async function readEntries(
  hall: Hall,
  { missions }: BatchTask,
): Promise<{ title: string; entries: Entry[] }> {
  const read = await Promise.all(
    missions.slice(0, LIMITS.contestEntries).map(async (line) => {
      const { id, roles, posting } = await hall.query("mission.get", { mission: line.mission });
      const submissions = roles.flatMap(({ submission }) => submission ?? []);
      const outputs = await Promise.all(
        submissions.flatMap(({ outputs }) => outputs).map(async ({ name, file }, index) => {
          const output = { name, ...file, target: patchTargetOf(posting, name) };
          if (index > 0 || file.size > ENTRY_FILE.bytes) return output;
          return { ...output, preview: await readPreview(hall, id, output, ENTRY_FILE) };
        }),
      );
      const reasons = submissions.flatMap(({ reasons }) => reasons ?? []);
      return { title: posting.title, entry: { line, outputs, reasons } };
    }),
  );
  return { title: read[0]!.title, entries: read.map(({ entry }) => entry) };
}
