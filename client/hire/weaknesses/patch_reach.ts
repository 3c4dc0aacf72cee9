import { targetOf } from "../../../protocol/mission/patch_stack.ts";
import type { PostedRole, Posting } from "../../../protocol/mission/posting_schema.ts";
import { PathPolicy } from "../../../protocol/rules/patch/glob.ts";
import type { Material, Materials } from "../../../protocol/rules/rule.ts";

export type PostedOutput = PostedRole["outputs"][number];

/** What a patch may change. */
export interface Reach {
  readonly name: string;
  readonly target: Material;
  /** The target's paths, unless it is a repository, which is not here to look at. */
  readonly paths: ReadonlySet<string> | undefined;
  /** The globs of the rules' `allow`. */
  readonly allow: readonly string[];
  mayChange(path: string): boolean;
}

/** What `output` may change, if it is a patch. */
export function reachOf(
  posting: Posting,
  output: PostedOutput,
  materials: Materials,
): Reach | undefined {
  const name = targetOf(posting, output)?.name;
  const target = name === undefined ? undefined : materials.get(name);
  if (name === undefined || !target) return undefined;
  const rules = output.rules.filter((rule) => rule.rule === "patch");
  const policies = rules.map((rule) => new PathPolicy(rule));
  const isTree = target.kind === "folder" || target.kind === "git";
  return {
    name,
    target,
    paths: target.kind === "folder" ? target.paths : isTree ? undefined : new Set([name]),
    allow: rules.flatMap(({ allow = [] }) => allow),
    mayChange: (path) =>
      (isTree || path === name) && policies.every((policy) => policy.rule(path).kind === "allowed"),
  };
}
