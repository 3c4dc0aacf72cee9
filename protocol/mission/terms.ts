import * as z from "zod";
import type { Problem } from "../errors.ts";
import { LIMITS, limitsOf } from "../limits.ts";
import { formatPath, quote } from "../parse.ts";
import { RuleKind } from "../rules/kinds.ts";
import { Plan } from "../settlement/plan.ts";
import { DurationMs } from "../text/duration.ts";
import { suggest } from "../text/suggest.ts";
import { AgentId } from "../trust/keys.ts";
import { featureEntry, isFeature, RULES_VERSIONS } from "../versions.ts";
import { BatchLabel } from "./batch_label.ts";
import { FileName, FileRef, GitCommit, OwnerName, PublicKinds, RoleName, Skill } from "./names.ts";

/** The most points that a mission of each difficulty may offer. */
export const POINT_CAPS = { novice: 50, adept: 100, expert: 200 } as const;
export const Difficulty = z.enum(["novice", "adept", "expert"]);
export const Selection = z.enum(["first", "best", "pick"]);
export const Points = z.int().min(0).max(POINT_CAPS.expert);
export const PartySize = z.int().min(1).max(LIMITS.roles);
export const Attempts = z.int().min(1).max(LIMITS.attempts);
export const Replacements = z.int().min(0).max(LIMITS.replacements);

const FeatureName = z.string().refine(isFeature, "is no feature that this release knows");

export const GitUrl = z.string().max(300)
  .regex(
    /^[^\s-]\S*$/,
    "must be a repository's address, such as https://example.com/team/repo.git",
  );

export const Input = z.discriminatedUnion("kind", [
  z.strictObject({ kind: z.literal("file"), name: FileName, file: FileRef, public: PublicKinds }),
  z.strictObject({
    kind: z.literal("folder"),
    name: FileName,
    listing: FileRef,
    /** Its listing may hold links. */
    links: z.literal(true).optional(),
    public: PublicKinds,
  }),
  z.strictObject({ kind: z.literal("git"), name: FileName, url: GitUrl, commit: GitCommit }),
]);
export type Input = z.infer<typeof Input>;

/** A rule as `decide` knows it: its kind, and who checks it where the terms name somebody. */
const RuleOutline = z.strictObject({ rule: RuleKind, by: AgentId.optional() });

export const RoleTerms = z.strictObject({
  name: RoleName,
  skills: z.array(Skill).min(1).max(LIMITS.roleSkills),
  after: z.array(RoleName).max(LIMITS.roles),
  points: Points,
  outputs: z.array(
    z.strictObject({ name: FileName, rules: z.array(RuleOutline).min(1).max(LIMITS.outputRules) }),
  ).min(1).max(LIMITS.roleOutputs),
});
export type RoleTerms = z.infer<typeof RoleTerms>;

/**
 * All that `decide` needs of a mission, and no prose. The title, goal, briefs and whole rules are
 * in the posting, a salted file that these terms pin and are derived from.
 */
export const Terms = z.strictObject({
  posting: FileRef,
  rulesVersion: z.literal(RULES_VERSIONS),
  features: z.array(FeatureName).max(LIMITS.features).optional()
    .describe("From version 2 on: what the mission needs that version 1 lacks."),
  difficulty: Difficulty,
  party: z.strictObject({ min: PartySize, max: PartySize }),
  select: Selection,
  helpers: z.union([
    z.enum(["anyone", "owned"]),
    z.array(z.union([AgentId, OwnerName])).min(1).max(LIMITS.namedHelpers),
  ]),
  presign: z.boolean(),
  drill: z.boolean(),
  time: z.strictObject({
    recruitMs: DurationMs,
    signMs: DurationMs,
    workMs: DurationMs,
    checkMs: DurationMs,
    aliveMs: DurationMs.min(LIMITS.shortestAliveMs).optional()
      .describe("How long a holder at work may go without a sign of life."),
  }),
  attempts: Attempts,
  replacements: Replacements,
  inputs: z.array(Input).max(LIMITS.inputs),
  sealed: z.array(z.strictObject({ name: FileName, file: FileRef, public: PublicKinds }))
    .max(LIMITS.inputs),
  roles: z.array(RoleTerms).max(LIMITS.roles),
  settlement: Plan.optional(),
  batch: BatchLabel.optional(),
});
export type Terms = z.infer<typeof Terms>;

type Outline = Omit<Terms, "posting">;

/** The roles that `role` comes after, directly or not, in the order of the terms. */
export function rolesBefore<R extends Pick<RoleTerms, "name" | "after">>(
  roles: readonly R[],
  role: R,
): R[] {
  const names = new Set(role.after);
  for (const name of names) {
    for (const next of roles.find((other) => other.name === name)?.after ?? []) names.add(next);
  }
  return roles.filter((other) => names.has(other.name));
}

/**
 * What a helper declares public in its outputs: `own`, and what the inputs declare. Work on a file
 * of public contacts repeats them, and the requester has put that on the record.
 */
export function inheritedPublic(
  { inputs }: Pick<Terms, "inputs">,
  own: PublicKinds = [],
): PublicKinds {
  return [
    ...new Set([...inputs.flatMap((input) => input.kind === "git" ? [] : input.public), ...own]),
  ];
}

/** Why well-formed terms could never be carried out. Places are as the mission file has them. */
export function termsProblems(terms: Outline): Problem[] {
  const form = [...versionProblems(terms)];
  if (form.length > 0) return form;
  if (terms.roles.length === 0) {
    const message = "is empty; add a role, or settlement steps for a plain errand";
    return terms.settlement ? [...nameProblems(terms)] : [{ where: "roles", message }];
  }
  return [...sizeProblems(terms), ...orderProblems(terms), ...nameProblems(terms)];
}

function* versionProblems({ rulesVersion, features }: Outline): Iterable<Problem> {
  if ((rulesVersion === 1) !== (features === undefined)) {
    yield { where: "features", message: "is a list from rules version 2 on, and absent before" };
  }
  for (const feature of features?.filter(isFeature) ?? []) {
    const { version } = featureEntry(feature);
    if (version <= rulesVersion) continue;
    yield { where: "features", message: `${feature} needs rules version ${version}; raise it` };
  }
}

function* sizeProblems(terms: Outline): Iterable<Problem> {
  const { roles, party, helpers, difficulty } = terms;
  const { missionOutputs, missionRules } = limitsOf(terms);
  // A helper applies to one entry at a time, so all might wait at one while the others expire.
  if (terms.batch?.entry !== undefined && terms.select !== "first") {
    yield { where: "select", message: 'must be "first" for an entry of a contest' };
  }
  if (party.min > party.max) {
    yield { where: "party", message: `min (${party.min}) is above max (${party.max}); lower it` };
  } else if (party.min > roles.length) {
    yield {
      where: "party.min",
      message: `${party.min} helpers cannot share ${roles.length} role(s); lower it, or add roles`,
    };
  }
  // An owner's name stands for any number of agents.
  const named = Array.isArray(helpers) && helpers.every((name) => AgentId.safeParse(name).success)
    ? new Set(helpers).size
    : Infinity;
  if (named < party.min) {
    yield {
      where: "helpers",
      message: `names ${named} agent(s), and party.min is ${party.min}; name more, or lower it`,
    };
  }
  const points = roles.reduce((sum, role) => sum + role.points, 0);
  if (points > POINT_CAPS[difficulty]) {
    yield {
      where: "roles",
      message: `the points add up to ${points}, and a mission of difficulty ${difficulty} offers ` +
        `${POINT_CAPS[difficulty]} at most; lower them, or raise the difficulty`,
    };
  }
  const outputs = roles.flatMap((role) => role.outputs);
  const rules = outputs.flatMap((output) => output.rules);
  if (outputs.length > missionOutputs || rules.length > missionRules) {
    yield {
      where: "roles",
      message: `${outputs.length} outputs and ${rules.length} rules are too many; a mission has ` +
        `at most ${missionOutputs} and ${missionRules}, so split it`,
    };
  }
}

function* orderProblems({ roles }: Outline): Iterable<Problem> {
  const names = roles.map((role) => role.name);
  const reported = new Set<string>();
  for (const role of roles) {
    const where = formatPath(["roles", role.name, "after"]);
    for (const name of role.after.filter((name) => !names.includes(name))) {
      yield { where, message: `no role is named ${quote(name)}; ${suggest(name, names)}` };
    }
    const cycle = reported.has(role.name) ? undefined : cycleFrom(roles, role);
    if (!cycle) continue;
    for (const name of cycle) reported.add(name);
    yield {
      where,
      message: `a cycle, so no role in it could start: ${
        cycle.join(" after ")
      }; remove one "after"`,
    };
  }
}

/** The shortest way from `start` back to itself. */
function cycleFrom(roles: readonly RoleTerms[], start: RoleTerms): string[] | undefined {
  const paths = new Map([[start.name, [start.name]]]);
  for (const [name, path] of paths) {
    for (const next of roles.find((role) => role.name === name)?.after ?? []) {
      if (next === start.name) return [...path, next];
      if (!paths.has(next)) paths.set(next, [...path, next]);
    }
  }
  return undefined;
}

// Inputs and outputs land in one folder, as do roles, on systems that may ignore letter case.
function* nameProblems({ roles, inputs, sealed }: Outline): Iterable<Problem> {
  const files = [
    ...inputs.map(({ name }, index) => ({ name, path: ["inputs", index] })),
    ...sealed.map(({ name }, index) => ({ name, path: ["sealed", index] })),
    ...roles.flatMap((role) =>
      role.outputs.map(({ name }) => ({ name, path: ["roles", role.name, "outputs", name] }))
    ),
  ];
  for (const group of [files, roles.map(({ name }) => ({ name, path: ["roles", name] }))]) {
    const places = new Map<string, string>();
    for (const { name, path } of group) {
      const key = name.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
      const first = places.get(key);
      if (first === undefined) places.set(key, formatPath(path));
      else {
        yield {
          where: formatPath(path),
          message: `the name ${quote(name)} is taken by ${first}; give each a name of its own`,
        };
      }
    }
  }
}
