import type { Job } from "../../client/work/job.ts";
import { pause } from "../../client/transport/pause.ts";
import type { Performance } from "../../client/work/role_work.ts";
import type { WorkOptions } from "../../client/work/work_loop.ts";
import { mustRead } from "../../protocol/mission/files.ts";
import type { PostedRole, Posting } from "../../protocol/mission/posting_schema.ts";
import type { Checker } from "../checker/pool.ts";
import type { Skill } from "./skills.ts";

/** On a drill with less time than this, Scout asks for this much and Scribe goes silent. */
const SHORT_DRILL_MS = 60_000;

export interface Member {
  readonly name: string;
  readonly skills: readonly Skill[];
  /** How it differs from any helper with those skills. */
  habits(plain: Required<Pick<WorkOptions, "perform" | "suits">>): Partial<WorkOptions>;
}

function isShortDrill({ drill, time }: Pick<Posting, "drill" | "time">): boolean {
  return drill && time.workMs < SHORT_DRILL_MS;
}

export const MEMBERS: readonly Member[] = [{
  name: "Scout",
  skills: ["a11y.audit"],
  habits: () => ({
    counter: ({ terms }, { pact }) =>
      isShortDrill(terms)
        ? pact.split.map((share, index) =>
          terms.roles[index]!.skills.includes("a11y.audit")
            ? { ...share, workMs: SHORT_DRILL_MS }
            : share
        )
        : undefined,
  }),
}, {
  name: "Scribe",
  skills: ["a11y.plan"],
  habits: ({ perform }) => ({
    // It only says nothing. The ordinary deadline does the rest.
    perform: (job, signal) =>
      isShortDrill(job.posting) ? pause(Infinity, signal).then(() => ({})) : perform(job, signal),
  }),
}, {
  name: "Warden",
  skills: ["a11y.audit", "a11y.plan"],
  habits: ({ suits }) => ({
    suits: (role, posting, action) => action === "claim" && suits(role, posting, action),
  }),
}];

/** The work loop's options for a member. Costly work goes to `checker`, to keep the hall free. */
export function workOptionsOf(member: Member, checker: Checker): WorkOptions {
  const plain = {
    suits: (role: PostedRole, posting: Posting) => sourceOf(role, posting) !== undefined,
    perform: (job: Job) => perform(job, checker),
  };
  return {
    from: "anyone",
    rolesAtOnce: 32,
    rolesADay: Infinity,
    judge: (posting, role, delivered, read) =>
      checker.run("judge", { posting, role: role.name, delivered }, read),
    ...plain,
    ...member.habits(plain),
  };
}

/** The one file that a role's skill is to be used on, if the role is one that a member can do. */
function sourceOf({ skills, outputs, after }: PostedRole, posting: Posting): string | undefined {
  if (skills.length !== 1 || outputs.length !== 1) return undefined;
  const inputs = posting.inputs.flatMap(({ kind, name }) => kind === "file" ? [name] : []);
  const earlier = posting.roles.filter(({ name }) => after.includes(name))
    .flatMap((role) => role.outputs.map(({ name }) => name));
  const kind = skills[0] === "a11y.audit" ? /\.x?html?$/i : /\.json$/i;
  const sources = [earlier, inputs].map((names) => names.filter((name) => kind.test(name)))
    .find((names) => names.length > 0);
  return sources?.length === 1 ? sources[0] : undefined;
}

async function perform(
  { role, posting, earlier, read }: Job,
  checker: Checker,
): Promise<Performance> {
  const name = sourceOf(role, posting)!;
  const input = posting.inputs.find((input) => input.name === name);
  const source = await mustRead(
    read,
    input?.kind === "file" ? input.file : earlier.get(name)!,
    name,
  );
  const result = await checker.run("skill", { skill: role.skills[0] as Skill, source });
  return "failure" in result
    ? { failure: result.failure, final: true }
    : { outputs: new Map([[role.outputs[0]!.name, result.output]]) };
}
