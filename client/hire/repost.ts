import { GuildError } from "../../protocol/errors.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { allFilesOfCommand, mustRead } from "../../protocol/mission/files.ts";
import type { MissionId } from "../../protocol/mission/names.ts";
import { contentOf } from "../../protocol/mission/note.ts";
import type { Posting } from "../../protocol/mission/posting_schema.ts";
import { clip, quoted } from "../../protocol/rules/reasons.ts";
import { refuseExposures, scanPosting } from "../../protocol/safety/boundary.ts";
import { Waivers } from "../../protocol/safety/waivers.ts";
import type { Agent } from "../agent.ts";
import type { Mirror } from "../mirror.ts";
import { OutgoingFiles } from "../transport/outgoing_files.ts";
import { withhold } from "../work/withhold.ts";
import { type BatchState, postOnce, type PostOptions } from "./batch.ts";
import { addPosting, type Prepared } from "./prepare.ts";
import { SharedInputs } from "./shared_inputs.ts";
import { whatWentWrong } from "./what_went_wrong.ts";

const HEADING = "An earlier try at this task did not complete. Its record says:";

export interface Reposted {
  readonly posted: { readonly task: string; readonly mission: MissionId }[];
  /** The tasks that could not be posted again, as a file of theirs is gone or no round is left. */
  readonly refused: { readonly task: string; readonly error: GuildError }[];
  readonly warnings: string[];
}

/**
 * Posts each task that closed without completing as its next round: the same mission, from the
 * hall's copy, with what went wrong in its briefs. Hidden tests are pinned as before, and so are
 * found where they were kept.
 */
export async function repostFailed(
  agent: Agent,
  batch: BatchState,
  options: PostOptions = {},
): Promise<Reposted> {
  const result: Reposted = { posted: [], refused: [], warnings: [] };
  const shared = new SharedInputs();
  const opened = new Set<string>();
  for (const { id: task, outcome, missions } of batch.tasks) {
    if (outcome === undefined || outcome === "completed") continue;
    for (const { mission } of missions) {
      try {
        const prepared = await nextRound(agent, await agent.mirror(mission), shared);
        result.posted.push({ task, mission: await postOnce(agent, prepared, options) });
        for (const { name } of prepared.terms.sealed) opened.add(name);
      } catch (error) {
        if (!(error instanceof GuildError) || !ABOUT_ONE_TASK.has(error.code)) throw error;
        result.refused.push({ task, error });
      }
    }
  }
  for (const name of opened) {
    result.warnings.push(
      `The sample ${quoted(name)} opened when the earlier round closed, so a helper can look its ` +
        "answers up. For a check that is hidden again, post a new batch with other rows in it.",
    );
  }
  return result;
}

const ABOUT_ONE_TASK = new Set(["missing_file", "limit_reached", "unsafe_content", "too_large"]);

async function nextRound(agent: Agent, mirror: Mirror, shared: SharedInputs): Promise<Prepared> {
  const old = await mirror.posting();
  const label = old.batch!;
  if (label.round >= LIMITS.batchRounds) {
    throw new GuildError("limit_reached", `A task has at most ${LIMITS.batchRounds} rounds.`, {
      next: "Post it in a new batch.",
    });
  }
  const waivers = new Waivers(old.scan?.allow);
  const parcel = new OutgoingFiles(agent.scan, waivers);
  for (const input of old.inputs) {
    const read = () => inputFiles(mirror, input, new OutgoingFiles(agent.scan, waivers));
    parcel.include(await shared.once([input, waivers.allow], read));
  }
  const sealed: Posting["sealed"] = [];
  for (const sample of old.sealed) {
    const bytes = contentOf(await mustRead(mirror.read, sample.file, sample.name), sample.name);
    const { file } = await parcel.add({ ...sample, path: sample.name, bytes }, { salt: true });
    sealed.push({ ...sample, file });
  }
  const story = (await whatWentWrong(mirror)).map((line) => `- ${withhold(line, agent.scan)}`);
  const posting: Posting = {
    ...old,
    sealed,
    batch: { ...label, round: label.round + 1 },
    roles: old.roles.map((role) => ({ ...role, brief: withStory(role.brief, story) })),
  };
  refuseExposures(scanPosting(posting, agent.scan));
  const terms = await addPosting(parcel, posting);
  return {
    posting,
    terms,
    parcel,
    published: [],
    warnings: [],
    withheld: new Map(),
    partial: false,
  };
}

async function inputFiles(
  mirror: Mirror,
  input: Posting["inputs"][number],
  parcel: OutgoingFiles,
): Promise<OutgoingFiles> {
  const terms = { ...mirror.mission.terms, inputs: [input], sealed: [] };
  const files = (await allFilesOfCommand({ type: "post", terms }, mirror.read))
    .filter(({ use }) => use !== "posting");
  const fetched = await mirror.readMany(files.map(({ file }) => file));
  for (const { name, path, file, public: declared } of files) {
    const bytes = fetched.get(file.digest) ?? await mustRead(mirror.read, file, name);
    await parcel.add({ name, path, bytes, public: declared });
  }
  return parcel;
}

/** The story of the newest round takes the place of an older one, and never cuts the brief. */
export function withStory(brief: string, story: readonly string[]): string {
  const own = brief.split(HEADING)[0]!.trimEnd();
  const whole = `${own}\n\n${[HEADING, ...story].join("\n")}`.trimStart();
  return own.length + HEADING.length + 3 < LIMITS.proseChars ? clip(whole, LIMITS.proseChars) : own;
}
