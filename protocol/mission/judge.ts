import type { Problem } from "../errors.ts";
import { formatPath, quote } from "../parse.ts";
import { checkRule, vetRule } from "../rules/encodings.ts";
import type { Rule } from "../rules/mod.ts";
import { pullRequestFaults } from "../rules/pull_request/rule.ts";
import type { Material, Materials, RuleResult } from "../rules/rule.ts";
import { testsFaults } from "../rules/tests/rule.ts";
import { linkFaults } from "../text/links.ts";
import { mustRead, type ReadFile } from "./files.ts";
import { parseListing } from "./listing.ts";
import type { FileRef } from "./names.ts";
import { contentOf } from "./note.ts";
import { earlierPatches, stackProblems } from "./patch_stack.ts";
import type { PostedRole, Posting } from "./posting_schema.ts";
import { stackedMaterial } from "./stacked_materials.ts";
import type { Mission } from "./state.ts";
import { type Input, rolesBefore } from "./terms.ts";

/** Outputs by name. */
export type Delivered = ReadonlyMap<string, FileRef>;

/** What one recomputed rule says: the one at `index` among the rules of `output`. */
export interface Judgement extends RuleResult {
  readonly output: string;
  readonly index: number;
  readonly rule: Rule["rule"];
}

/** The outputs that are accepted, or being checked. */
export function deliveredOf({ roles }: Mission): Map<string, FileRef> {
  return new Map(
    roles.filter(({ state }) => state.status === "accepted" || state.status === "checking")
      .flatMap(({ submission }) => submission!.outputs.map(({ name, file }) => [name, file])),
  );
}

/** Runs the recomputed rules of each output of `role` that is among `delivered`. */
export async function judge(
  posting: Posting,
  role: PostedRole,
  delivered: Delivered,
  read: ReadFile,
): Promise<Judgement[]> {
  const materials = await materialsOf(posting, role, delivered, read);
  const judgements: Judgement[] = [];
  for (const { name, rules } of role.outputs) {
    const file = delivered.get(name);
    if (!file) continue;
    const output = { name, bytes: await mustRead(read, file, name) };
    for (const [index, rule] of rules.entries()) {
      const result = await checkRule(rule, output, materials, posting.rulesVersion);
      if (result) judgements.push({ output: name, index, rule: rule.rule, ...result });
    }
  }
  return judgements;
}

/** Why some rule of `posting` could never run or pass. */
export async function ruleProblems(posting: Posting, read: ReadFile): Promise<Problem[]> {
  const problems = [...await linkProblems(posting, read), ...stackProblems(posting)];
  for (const role of posting.roles) {
    const materials = await materialsOf(posting, role, new Map(), read);
    for (const { name, rules } of role.outputs) {
      for (const [index, rule] of rules.entries()) {
        const faults = rule.rule === "pull-request"
          ? pullRequestFaults(rule, posting.helpers)
          : rule.rule === "tests"
          ? testsFaults(rule, materials)
          : await vetRule(rule, name, materials, posting.rulesVersion);
        for (const { path, message } of faults) {
          const where = formatPath(["roles", role.name, "outputs", name, index, ...path]);
          problems.push({ where, message });
        }
      }
    }
  }
  return problems;
}

/** For each folder, the first link that does not stay inside it. */
async function linkProblems({ inputs }: Posting, read: ReadFile): Promise<Problem[]> {
  const problems: Problem[] = [];
  for (const [index, input] of inputs.entries()) {
    const folder = input.kind === "folder" && input.links && await inputMaterial(input, read);
    if (!folder || folder.kind !== "folder") continue;
    const targets = new Map<string, Uint8Array>();
    for (const path of folder.links) targets.set(path, await folder.read(path));
    const [first] = linkFaults(targets);
    if (!first) continue;
    const message = `${quote(first[0])} cannot be laid out, as ${first[1]}; exclude it`;
    problems.push({ where: formatPath(["inputs", index]), message });
  }
  return problems;
}

/** What the rules of `role` can name, with the patches of earlier roles applied. */
export async function materialsOf(
  posting: Posting,
  role: PostedRole,
  delivered: Delivered,
  read: ReadFile,
): Promise<Materials> {
  const posted = await unpatchedMaterials(posting, role, delivered, read);
  const patches = earlierPatches(posting, role);
  const materials = new Map(posted);
  for (const name of posted.keys()) {
    materials.set(name, await stackedMaterial(name, patches, posted, posting.rulesVersion));
  }
  return materials;
}

/** The same, each as it was posted or delivered. */
export async function unpatchedMaterials(
  posting: Posting,
  role: PostedRole,
  delivered: Delivered,
  read: ReadFile,
): Promise<Materials> {
  const materials = new Map<string, Material>();
  for (const input of posting.inputs) materials.set(input.name, await inputMaterial(input, read));
  for (const { name, file } of posting.sealed) {
    const open = async (): Promise<Uint8Array | undefined> => {
      const bytes = await read(file);
      return bytes && contentOf(bytes, `The sample ${name}`);
    };
    materials.set(name, { kind: "sealed", read: open });
  }
  for (const { name } of [...rolesBefore(posting.roles, role), role].flatMap((r) => r.outputs)) {
    const file = delivered.get(name);
    materials.set(name, file ? fileMaterial(name, file, read) : { kind: "awaited" });
  }
  return materials;
}

async function inputMaterial(input: Input, read: ReadFile): Promise<Material> {
  if (input.kind === "git") return { kind: "git" };
  if (input.kind === "file") return fileMaterial(input.name, input.file, read);
  const bytes = await mustRead(read, input.listing, input.name);
  const listing = parseListing(bytes, input.name, input.links);
  const files = new Map(listing.map(({ path, digest, size }) => [path, { digest, size }]));
  return {
    kind: "folder",
    paths: new Set(files.keys()),
    links: new Set(listing.filter(({ link }) => link).map(({ path }) => path)),
    executables: new Set(listing.filter(({ executable }) => executable).map(({ path }) => path)),
    read: (path) => mustRead(read, files.get(path)!, `${input.name}/${path}`),
  };
}

function fileMaterial(name: string, file: FileRef, read: ReadFile): Material {
  return { kind: "file", read: () => mustRead(read, file, name) };
}
