import type { Problem } from "../errors.ts";
import { groupBy } from "../group_by.ts";
import { formatPath } from "../parse.ts";
import { isRun } from "../rules/kinds.ts";
import type { PostedRole, Posting } from "./posting_schema.ts";
import { type Input, rolesBefore } from "./terms.ts";

/** What a patch changes: an input, or another output. */
export type Target = Pick<Input, "name" | "kind">;

/** An output that is a patch. */
export interface RolePatch {
  readonly role: string;
  readonly output: string;
  readonly target: Target;
}

type Outline = Pick<Posting, "inputs" | "roles">;
type PostedOutput = PostedRole["outputs"][number];

export function isNamedAsPatch(name: string): boolean {
  return /\.(patch|diff)$/i.test(name);
}

/** What `output` is a patch of: by its `patch` rule or, with none, by its file name. */
export function targetOf(
  { inputs }: Pick<Posting, "inputs">,
  { name, rules }: PostedOutput,
): Target | undefined {
  const rule = rules.find((rule) => rule.rule === "patch");
  if (rule?.target) {
    return inputs.find(({ name }) => name === rule.target) ?? { name: rule.target, kind: "file" };
  }
  const trees = inputs.filter(({ kind }) => kind !== "file");
  return (rule || isNamedAsPatch(name)) && trees.length === 1 ? trees[0] : undefined;
}

/** What the output called `name` is a patch of. The mission decides that, and never the file. */
export function patchTargetOf(posting: Outline, name: string): Target | undefined {
  const output = posting.roles.flatMap(({ outputs }) => outputs).find((each) => each.name === name);
  return output && targetOf(posting, output);
}

/**
 * The patches of earlier roles that `role` finds applied, in the order to apply them. There are
 * none in version 1, and none for a target whose patches were not made one on top of another.
 */
export function earlierPatches(
  posting: Outline & Pick<Posting, "rulesVersion">,
  role: PostedRole,
): RolePatch[] {
  if (posting.rulesVersion === 1) return [];
  return stacksBefore(posting, role).filter((stack) => !rivalsIn(posting, stack)).flat();
}

/**
 * Whether some role patches, or runs a command on, what an earlier role has patched. A mission
 * whose patches cannot be stacked keeps the meaning of version 1, unless it needs more.
 */
export function stacksPatches(posting: Outline): boolean {
  const stacks = posting.roles.flatMap((role) => neededStacks(posting, role));
  return stacks.length > 0 && stacks.every((stack) => !rivalsIn(posting, stack));
}

/** Where a role would have to build on two patches that may conflict. */
export function stackProblems(posting: Posting): Problem[] {
  if (posting.rulesVersion === 1) return [];
  return posting.roles.flatMap((role) =>
    neededStacks(posting, role).flatMap((stack) => {
      const [first, second] = rivalsIn(posting, stack) ?? [];
      if (!first || !second) return [];
      const cure = first.role === second.role
        ? `have ${first.role} deliver one patch`
        : `put ${second.role} after ${first.role}`;
      const message = `${first.output} and ${second.output} both patch ${first.target.name}, and ` +
        `neither is made on top of the other, so they may conflict; ${cure}`;
      return [{ where: formatPath(["roles", role.name, "after"]), message }];
    })
  );
}

/** The earlier patches of each target. A role has more roles before it than any of those has. */
function stacksBefore(posting: Outline, role: PostedRole): RolePatch[][] {
  const depth = (role: PostedRole): number => rolesBefore(posting.roles, role).length;
  const patches = rolesBefore(posting.roles, role).sort((a, b) => depth(a) - depth(b))
    .flatMap(({ name, outputs }) =>
      outputs.flatMap((output) => {
        const target = targetOf(posting, output);
        // Only these rules apply a patch before it is accepted.
        const isApplied = output.rules.some(({ rule }) => rule === "patch" || isRun(rule));
        return target && isApplied ? [{ role: name, output: output.name, target }] : [];
      })
    );
  return [...groupBy(patches, ({ target }) => target.name).values()];
}

function neededStacks(posting: Outline, role: PostedRole): RolePatch[][] {
  return stacksBefore(posting, role).filter(([first]) =>
    role.outputs.some((output) =>
      output.rules.some(({ rule }) => isRun(rule)) ||
      targetOf(posting, output)?.name === first!.target.name
    )
  );
}

/** Two patches of `stack` of which neither was checked with the other applied. */
function rivalsIn({ roles }: Outline, stack: readonly RolePatch[]): RolePatch[] | undefined {
  const index = stack.findIndex((patch, index) =>
    index > 0 && !rolesBefore(roles, roles.find(({ name }) => name === patch.role)!)
      .some(({ name }) => name === stack[index - 1]!.role)
  );
  return index < 0 ? undefined : stack.slice(index - 1, index + 1);
}
