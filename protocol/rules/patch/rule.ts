import * as z from "zod";
import { suggest } from "../../text/suggest.ts";
import type { RulesVersion } from "../../versions.ts";
import { applyByVersion } from "./apply.ts";
import type { PatchTree } from "./changes.ts";
import { gitFault } from "./git_faults.ts";
import { refuseStrayNewLinks } from "./links.ts";
import { PATCH_LIMITS } from "./limits.ts";
import { withoutPrefix } from "./names.ts";
import { parsePatch, type Patch } from "./parse.ts";
import { type PatchRefusal, refusalOf } from "./refusal.ts";
import type { Section } from "./section.ts";
import { awaitPatch } from "../source.ts";
import { GLOB_LIMITS, globFault, PathPolicy } from "./glob.ts";
import { fail, Findings, listed, pending, quoted, reason } from "../reasons.ts";
import {
  type Material,
  type Materials,
  PASS,
  type RecomputedRule,
  type RuleFault,
  type RuleResult,
} from "../rule.ts";

const globs = z.array(z.string().min(1).max(GLOB_LIMITS.length)).max(PATCH_LIMITS.globs);

export const patchSchema = z.strictObject({
  rule: z.literal("patch"),
  target: z.string().min(1).max(255).optional()
    .describe("The folder, git or file input to patch. Default: the one folder or git input."),
  allow: globs.min(1).optional()
    .describe('Globs of the only paths that may change, such as "src/**". Default: any path.'),
  deny: globs.optional()
    .describe('Globs of paths that must not change, such as "tests/**". They outrank `allow`.'),
  maxLines: z.int().min(1).max(PATCH_LIMITS.lines).optional()
    .describe("The most lines that the patch may add plus remove."),
}).describe(
  "The output is a unified diff that applies to `target` and touches only allowed paths.",
);

export type PatchRule = z.infer<typeof patchSchema>;

const patchIn = (version: RulesVersion): RecomputedRule<PatchRule> => ({
  schema: patchSchema,

  vet(rule, outputName, materials) {
    return Promise.resolve([
      ...vetTarget(rule, outputName, materials),
      ...vetGlobs(rule, materials),
    ]);
  },

  async check(rule, output, materials) {
    const name = patchTarget(rule, materials);
    const target = name === undefined ? undefined : materials.get(name);
    if (name === undefined || target === undefined || target.kind === "sealed") {
      throw new Error("Cannot run a patch rule that was not vetted: it has no target");
    }
    const onlyFile = isTree(target) ? undefined : name;
    const parsed = parsePatch(output.bytes, onlyFile, version);
    if (!parsed.ok) return failure(parsed, output.name);
    const policed = police(rule, parsed, output.name, onlyFile);
    if (policed.status !== "pass") return policed;
    if (target.kind === "git") {
      const fault = version > 1 && unseenFault(parsed);
      return fault ? failure(fault, output.name) : PASS;
    }
    if (target.kind === "awaited") {
      return pending("target_awaited", { file: output.name }, `${name} is not delivered yet.`);
    }
    if (target.lacks) return awaitPatch(name, target.lacks);
    const applied = await applyByVersion(parsed, patchTree(name, target));
    return applied.ok ? PASS : failure(applied, output.name);
  },
});

export const patch = patchIn(1);
/** Also takes binary files and links, and only what plain `git apply` takes. */
export const patchVersion2 = patchIn(2);

/** What can be told of a patch to a git input, whose files the hall never sees. */
function unseenFault(parsed: Patch): PatchRefusal | undefined {
  try {
    refuseStrayNewLinks(parsed);
    return gitFault(parsed);
  } catch (error) {
    return refusalOf(error);
  }
}

/** The name of what `rule` patches, or `undefined` if it names none and there is no one default. */
export function patchTarget(
  rule: Pick<PatchRule, "target">,
  materials: Materials,
): string | undefined {
  const trees = treeNames(materials);
  return rule.target ?? (trees.length === 1 ? trees[0] : undefined);
}

/** The tree that `check` applies a patch to. A single file is a tree of one, under its `name`. */
export function patchTree(
  name: string,
  target: Extract<Material, { kind: "file" | "folder" }>,
): PatchTree {
  const paths = target.kind === "folder" ? target.paths : new Set([name]);
  return {
    paths,
    has: (path) => paths.has(path),
    read: (path) => target.read(path),
    ...target.kind === "folder" && { links: target.links, executables: target.executables },
    onlyFile: target.kind === "file" ? name : undefined,
  };
}

function isTree(material: Material): boolean {
  return material.kind === "folder" || material.kind === "git";
}

function treeNames(materials: Materials): string[] {
  return [...materials].filter(([, material]) => isTree(material)).map(([name]) => name);
}

function vetTarget(rule: PatchRule, outputName: string, materials: Materials): RuleFault[] {
  const fault = (message: string): RuleFault[] => [{ path: ["target"], message }];
  const name = patchTarget(rule, materials);
  const choices = [...materials]
    .filter(([name, { kind }]) => kind !== "sealed" && name !== outputName).map(([name]) => name);
  if (name === undefined) {
    const trees = treeNames(materials);
    if (trees.length > 1) {
      return fault(`there are several inputs to patch; name one of ${listed(trees)}`);
    }
    const orFile = choices.length > 0 ? `, or set target to one of ${listed(choices)}` : "";
    return fault(`there is no folder or git input to patch; add one to inputs${orFile}`);
  }
  if (choices.includes(name)) return [];
  const problem = name === outputName
    ? "a patch cannot be its own target"
    : materials.has(name)
    ? "a sealed sample cannot be patched"
    : `no input is named ${quoted(name)}`;
  return fault(`${problem}; ${suggest(name, choices)}`);
}

function vetGlobs(rule: PatchRule, materials: Materials): RuleFault[] {
  const name = patchTarget(rule, materials) ?? "";
  const target = materials.get(name);
  // Such a glob matches nothing, which in `deny` would protect nothing and say nothing.
  const startsOutside = (glob: string): boolean =>
    target?.kind === "folder" && glob.startsWith(`${name}/`) &&
    ![...target.paths].some((path) => path.startsWith(`${name}/`));
  return (["allow", "deny"] as const).flatMap((field) =>
    (rule[field] ?? []).flatMap((glob, index) => {
      let problem = globFault(glob);
      if (startsOutside(glob)) {
        problem ??= `paths start inside ${name}; write ${
          quoted(glob.slice(name.length + 1) || "**")
        }`;
      }
      if (problem === undefined) return [];
      return [{ path: [field, index], message: `${quoted(glob)} cannot be used: ${problem}` }];
    })
  );
}

/** Everything that can be told from the patch alone: its paths and its size. */
function police(rule: PatchRule, parsed: Patch, file: string, onlyFile?: string): RuleResult {
  const findings = new Findings(["path_denied", "path_not_allowed", "too_many_lines"]);
  const policy = new PathPolicy(rule);
  const seen = new Set<string>();
  for (const section of parsed.commits.flat()) {
    for (const { path, misread } of touchedPaths(section)) {
      if (seen.has(path)) continue;
      if (!misread) seen.add(path);
      const ruling = policy.rule(path);
      const place = { file, line: section.line, found: path };
      if (ruling.kind === "undecided") {
        return fail(
          "patch_too_large",
          { file },
          "it has too many long paths to hold to the globs.",
        );
      } else if (ruling.kind === "denied") {
        const problem = misread
          ? `without "a/" and "b/" before its paths, \`git apply\` would change ${quoted(path)}, ` +
            `which ${quoted(ruling.glob)} denies. Add them.`
          : `${quoted(path)} must not change: ${quoted(ruling.glob)} denies it. Leave it out.`;
        findings.add("path_denied", () => reason(place, problem));
      } else if (!misread && (ruling.kind === "not_allowed" || path !== (onlyFile ?? path))) {
        const allowed = ruling.kind === "not_allowed" ? rule.allow! : [onlyFile!];
        findings.add("path_not_allowed", () =>
          reason(
            { ...place, expected: allowed.join(", ") },
            `${quoted(path)} must not change: only ${listed(allowed)} may. Leave it out.`,
          ));
      }
    }
  }
  if (rule.maxLines !== undefined && parsed.changedLines > rule.maxLines) {
    findings.add("too_many_lines", () =>
      reason(
        { file, expected: `at most ${rule.maxLines}`, found: `${parsed.changedLines}` },
        `it adds and removes ${parsed.changedLines} lines, and at most ${rule.maxLines} may change.`,
      ));
  }
  return findings.result();
}

/** A copy leaves its source alone. `misread` marks where another tool would put the change. */
function touchedPaths(section: Section): { path: string; misread: boolean }[] {
  const paths = section.action === "rename" ? [section.source, section.path] : [section.path];
  const stripped = section.unprefixed ? paths.flatMap((path) => withoutPrefix(path) ?? []) : [];
  return [
    ...paths.map((path) => ({ path, misread: false })),
    ...stripped.map((path) => ({ path, misread: true })),
  ];
}

function failure({ code, reasons }: PatchRefusal, file: string): RuleResult {
  return { status: "fail", code, reasons: reasons.map((each) => ({ file, ...each })) };
}
