import * as z from "zod";
import { LIMITS } from "../limits.ts";
import { Scan } from "../safety/waivers.ts";
import { ActionName, Declaration, Site } from "../settlement/declaration.ts";
import { PostedStep } from "../settlement/plan.ts";
import { Duration, durationMs, formatDuration } from "../text/duration.ts";
import { Digest } from "../trust/digest.ts";
import { AgentId } from "../trust/keys.ts";
import { RULES_VERSIONS } from "../versions.ts";
import { BatchLabel } from "./batch_label.ts";
import { formOf } from "./features.ts";
import {
  FileName,
  GitCommit,
  MissionId,
  OwnerName,
  PublicKinds,
  RoleName,
  StepName,
  TypedSkill,
} from "./names.ts";
import { type Posting, Prose, Rules, Title } from "./posting_schema.ts";
import {
  Attempts,
  Difficulty,
  GitUrl,
  PartySize,
  POINT_CAPS,
  Points,
  Replacements,
  Selection,
} from "./terms.ts";

export const DEFAULT_TIME = {
  recruit: "1d",
  sign: "1h",
  work: "1d",
  check: "3d",
  settle: "1d",
} as const;

/** A list, which people also write as its one item. */
function listOf<T extends z.ZodType>(list: T): z.ZodType<z.infer<T>> {
  return z.preprocess((value) => typeof value === "string" ? [value] : value, list);
}

function sized<T extends object>(most: number, noun: string): z.core.$ZodCheck<T> {
  return z.refine<T>((value) => {
    const count = Object.keys(value).length;
    return count >= 1 && count <= most;
  }, `must have 1 to ${most} ${noun}`);
}

const Path = z.string().min(1).max(1024);
const declared = {
  public: listOf(PublicKinds).optional().describe("Personal data in it that is public already."),
};

/** The ways to give one file. */
const FILE_SOURCES = [
  Path,
  z.strictObject({ path: Path, name: FileName.optional(), ...declared }),
  z.strictObject({ name: FileName, text: z.string(), ...declared }),
  z.strictObject({ name: FileName, base64: z.base64(), ...declared }),
  z.strictObject({ name: FileName, mission: MissionId, digest: Digest, ...declared }),
] as const;

export type FileSource = z.infer<(typeof FILE_SOURCES)[1 | 2 | 3 | 4]>;

export const InputSource = z.union([
  FILE_SOURCES[0],
  FILE_SOURCES[1].extend({ exclude: listOf(z.array(Path).max(100)).optional() }),
  FILE_SOURCES[2],
  FILE_SOURCES[3],
  FILE_SOURCES[4],
  z.strictObject({ name: FileName, git: GitUrl, commit: GitCommit }),
]);
export type InputSource = z.infer<typeof InputSource>;

/** `hidden` is how a helper's copy of the mission names a sample that the helper cannot have. */
const SealedSource = z.union([
  ...FILE_SOURCES,
  z.strictObject({ name: FileName, hidden: z.literal(true) }),
]);
export type SealedSource = z.infer<typeof SealedSource>;

// A union would report on a misspelt owner's name as if it were meant for a key.
const Helper = z.string().overwrite((name) => name.startsWith("did:") ? name : name.toLowerCase())
  .superRefine((name, context) => {
    const { error } = (name.startsWith("did:") ? AgentId : OwnerName).safeParse(name);
    if (error) context.addIssue(error.issues[0]!.message);
  });

const RoleFile = z.strictObject({
  skills: listOf(z.array(TypedSkill).min(1).max(LIMITS.roleSkills)),
  brief: Prose.default(""),
  after: listOf(z.array(z.string().max(100)).max(LIMITS.roles)).default([]),
  points: Points.optional(),
  outputs: z.record(FileName, Rules).check(sized(LIMITS.roleOutputs, "outputs")),
});

const StepFile = z.strictObject({
  site: z.string().transform((site) => site.replace(/\/$/, "")).pipe(Site),
  action: ActionName,
  after: listOf(z.array(StepName).max(LIMITS.steps)).default([]),
  with: PostedStep.shape.with.default({}),
});

/** A mission as a person or a model writes it. */
export const MissionFile = z.strictObject({
  title: z.string().trim().pipe(Title),
  goal: Prose.min(1),
  rulesVersion: z.literal(RULES_VERSIONS).optional()
    .describe("Default: the oldest version that can say the mission."),
  difficulty: Difficulty.default("adept"),
  party: z.strictObject({ min: PartySize.optional(), max: PartySize.optional() }).default({}),
  select: Selection.default("first"),
  helpers: z.union([
    z.enum(["anyone", "owned"]),
    z.array(Helper).min(1).max(LIMITS.namedHelpers),
  ], { error: "must be anyone, owned, or a list of agent ids and owners' names" })
    .default("anyone"),
  presign: z.boolean().default(false),
  drill: z.boolean().default(false),
  time: z.strictObject({
    recruit: Duration,
    sign: Duration,
    work: Duration,
    check: Duration,
    settle: Duration,
    alive: Duration.refine(
      (text) => (durationMs(text) ?? Infinity) >= LIMITS.shortestAliveMs,
      `must be ${formatDuration(LIMITS.shortestAliveMs)} or more; 2m suits most missions`,
    )
      .describe("How long a holder at work may go without a sign of life. Default: no limit."),
  })
    .partial().default({}),
  attempts: Attempts.default(2),
  replacements: Replacements.default(2),
  inputs: listOf(z.array(InputSource).max(LIMITS.inputs)).default([]),
  sealed: listOf(z.array(SealedSource).max(LIMITS.inputs)).default([]),
  scan: Scan.optional().describe("The scanner's hits that are meant to be public."),
  roles: z.record(RoleName, RoleFile).check(sized(LIMITS.roles, "roles")).default({}),
  settlement: z.record(StepName, StepFile).check(sized(LIMITS.steps, "steps")).optional(),
  batch: BatchLabel.optional().describe("Set by the commands that post a batch."),
  declarations: z.array(Declaration).max(LIMITS.steps).default([])
    .describe("Sites' declarations. Those that are not given here are fetched."),
});
export type MissionFile = z.infer<typeof MissionFile>;

/** The posting that `file` describes, once its inputs and samples have been read. */
export function postingOf(file: MissionFile, files: Pick<Posting, "inputs" | "sealed">): Posting {
  const { title, goal, difficulty, select, helpers, presign, drill, attempts, replacements } = file;
  const roles = Object.entries(file.roles);
  const time = (wait: keyof typeof DEFAULT_TIME): number =>
    durationMs(file.time[wait] ?? DEFAULT_TIME[wait])!;

  // Roles with no points of their own share what the others leave, the earlier ones the odd points.
  let left = POINT_CAPS[difficulty] - roles.reduce((sum, [, role]) => sum + (role.points ?? 0), 0);
  let sharers = roles.filter(([, role]) => role.points === undefined).length;
  const share = (): number => {
    const points = Math.max(0, Math.ceil(left / sharers--));
    left -= points;
    return points;
  };

  const min = file.party.min ?? 1;
  const outline = {
    ...{ title, goal, difficulty, select, helpers, presign, drill, attempts, replacements },
    ...files,
    ...file.batch && { batch: file.batch },
    ...file.scan?.allow.length ? { scan: file.scan } : {},
    ...file.settlement && {
      settlement: {
        waitMs: time("settle"),
        steps: Object.entries(file.settlement).map(([name, step]) => ({ name, ...step })),
        declarations: file.declarations,
      },
    },
    party: { min, max: file.party.max ?? Math.max(min, roles.length) },
    time: {
      recruitMs: time("recruit"),
      signMs: time("sign"),
      workMs: time("work"),
      checkMs: time("check"),
      ...file.time.alive !== undefined && { aliveMs: durationMs(file.time.alive)! },
    },
    roles: roles.map(([name, { skills, brief, after, points, outputs }]) => ({
      name,
      skills: [...new Set(skills)],
      brief,
      after: [...new Set(after)],
      points: points ?? share(),
      outputs: Object.entries(outputs).map(([name, rules]) => ({ name, rules })),
    })),
  };
  return { ...outline, ...formOf(outline, file.rulesVersion) };
}
