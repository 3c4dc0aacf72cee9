import { postOnce } from "../../client/hire/batch.ts";
import { prepare } from "../../client/hire/prepare.ts";
import { folderOf } from "./golden.ts";
import { NOTE_MISSION } from "./hall.ts";

/** The mission of task `index` in the batch "chores". A `folder` becomes its input "src". */
export function prepareTask(index, { label = {}, folder = undefined, ...fields } = {}) {
  const batch = { name: "chores", task: `task-${index}`, index, round: 1, ...label };
  const mission = { ...NOTE_MISSION, ...folder && { inputs: ["src"] }, ...fields, batch };
  return prepare(mission, folder && folderOf(folder));
}

export async function postTask(agent, index, fields = {}) {
  return await postOnce(agent, await prepareTask(index, fields));
}
