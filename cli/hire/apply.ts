import { relative, sep } from "node:path";
import type { Agent } from "../../client/agent.ts";
import { GuildError } from "../../protocol/errors.ts";
import { mustRead } from "../../protocol/mission/files.ts";
import { deliveredOf } from "../../protocol/mission/judge.ts";
import { parseListing } from "../../protocol/mission/listing.ts";
import { earlierPatches, type RolePatch, targetOf } from "../../protocol/mission/patch_stack.ts";
import { type Input, rolesBefore } from "../../protocol/mission/terms.ts";
import { auditEvidence } from "../../protocol/receipt/audit.ts";
import { type Evidence, evidenceAt } from "../../protocol/receipt/dossier.ts";
import { type OpenDossier, openDossier } from "../../protocol/receipt/open_dossier.ts";
import { openReceipt, receiptDigestOf } from "../../protocol/receipt/receipt.ts";
import { listed } from "../../protocol/rules/reasons.ts";
import { branchNameOf, expectBranchName } from "../files/branch_name.ts";
import type { GitTree, PlacedPatch } from "../files/git_tree.ts";
import { realPath } from "../files/paths.ts";
import { type MadeBranch, Repository } from "../files/repository.ts";
import type { Home } from "../home/home.ts";
import { type InputPlace, placeOf } from "./input_place.ts";

const SHOWN_PATHS = 5;

export interface ApplyOptions {
  readonly branch?: string;
  /** Any folder in the repository. Where an input could be several folders, it picks one. */
  readonly repo: string;
}

export interface Applied extends MadeBranch {
  readonly mission: string;
  readonly branch: string;
  /** The outputs that the commit holds, in the order in which they were applied. */
  readonly patches: readonly string[];
  /** How the commit differs from what the mission's rules checked. */
  readonly warnings: readonly string[];
}

/** Audits a closed mission's dossier, and makes a branch of its accepted patches. */
export async function applyMission(
  agent: Agent,
  home: Home,
  id: string,
  options: ApplyOptions,
): Promise<Applied> {
  if (options.branch !== undefined) expectBranchName(options.branch);
  const repository = await Repository.open(options.repo);
  const evidence = await auditedEvidence(agent, home, id);
  const opened = await openDossier(evidence);
  const { mission, posting, read } = opened;
  const { patches, warnings } = acceptedPatches(opened);
  const inputs = posting.inputs.filter(({ name }) =>
    patches.some(({ target }) => target.name === name)
  );

  const label = mission.terms.batch;
  const wanted = [
    label?.base ?? [],
    inputs.flatMap((each) => each.kind === "git" ? each.commit : []),
  ]
    .flat();
  let base: string | undefined;
  for (const commit of wanted) base ??= await repository.has(commit) ? commit : undefined;
  if (wanted.length > 0 && base === undefined) {
    warnings.push(`The repository lacks ${wanted[0]}, which was patched, so the base is HEAD.`);
  }
  base ??= await repository.head();

  const tree = await repository.treeAt(base);
  const way = relative(repository.root, realPath(options.repo)).replaceAll(sep, "/");
  const folders = new Map<string, string>();
  for (const input of inputs) {
    const { within, differing } = await placeOfInput(input, opened, tree, way && `${way}/`);
    folders.set(input.name, within);
    if (differing.length === 0) continue;
    const paths = listed(differing, SHOWN_PATHS);
    warnings.push(`The base differs from the ${input.name} that was checked, in ${paths}.`);
  }
  const delivered = deliveredOf(mission);
  const placed = await Promise.all(
    patches.map(async ({ output, target }): Promise<PlacedPatch> => ({
      bytes: await mustRead(read, delivered.get(output)!, output),
      within: folders.get(target.name)!,
      onlyFile: target.kind === "file" ? target.name : undefined,
      version: posting.rulesVersion,
    })),
  );
  const branch = options.branch ??
    (label ? branchNameOf(label.name, label.task) : `guild/${mission.id}`);
  const made = await repository.makeBranch({
    ...{ branch, base, patch: placed, subject: posting.title, body: posting.goal },
    receipt: receiptDigestOf(evidence.record.receipt),
    at: openReceipt(evidence.record.receipt).predicate.closedAt,
  });
  const outputs = patches.map(({ output }) => output);
  return {
    mission: mission.id,
    branch,
    ...made,
    patches: outputs,
    warnings: made.made ? warnings : [],
  };
}

async function auditedEvidence({ hall, info }: Agent, home: Home, id: string): Promise<Evidence> {
  const evidence = await evidenceAt(hall, id);
  const result = await auditEvidence(evidence, {
    hallKey: info.key,
    kept: home.keptForAudit,
  });
  if (result.verdict === "pass") return evidence;
  const why = "flaw" in result ? result.flaw.message : result.gaps.join(" ");
  throw new GuildError("bad_evidence", `The mission does not pass its audit. ${why}`, {
    where: id,
    next:
      `No branch was made. See: guildhall export ${id} > dossier.json; guildhall audit dossier.json`,
  });
}

/** The accepted patches of inputs, each after those that it builds on. Throws if there is none. */
function acceptedPatches(
  { mission, posting }: OpenDossier,
): { patches: RolePatch[]; warnings: string[] } {
  const depth = (role: typeof posting.roles[number]): number =>
    rolesBefore(posting.roles, role).length;
  const roles = posting.roles.filter((_, at) => mission.roles[at]?.state.status === "accepted")
    .sort((a, b) => depth(a) - depth(b));
  const patches: RolePatch[] = [];
  const warnings = posting.roles.filter((role) => !roles.includes(role))
    .map(({ name }) => `The role ${name} was not accepted, so its work is not in the commit.`);
  for (const role of roles) {
    const under = new Set(earlierPatches(posting, role).map(({ output }) => output));
    for (const each of role.outputs) {
      const [output, target] = [each.name, targetOf(posting, each)];
      if (!target) continue;
      if (!posting.inputs.some(({ name }) => name === target.name)) {
        warnings.push(`${output} is left out, as it patches the output ${target.name}.`);
        continue;
      }
      const rival = patches.find((it) => it.target.name === target.name && !under.has(it.output));
      if (rival) warnings.push(`${rival.output} and ${output} were never checked together.`);
      patches.push({ role: role.name, output, target });
    }
  }
  if (patches.length > 0) return { patches, warnings };
  throw new GuildError("wrong_state", "The mission has no accepted patch of an input.", {
    where: mission.id,
    next: `See what it has: guildhall show ${mission.id}`,
  });
}

async function placeOfInput(
  input: Input,
  { read }: OpenDossier,
  tree: GitTree,
  named: string,
): Promise<InputPlace> {
  if (input.kind === "git") return { within: "", differing: [] };
  const { name } = input;
  const files = input.kind === "file"
    ? [{ path: name, digest: input.file.digest }]
    : parseListing(await mustRead(read, input.listing, name), name, input.links);
  return await placeOf({ name, files }, tree, named);
}
