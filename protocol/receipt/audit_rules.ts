import { isRefusal } from "../errors.ts";
import { about, checksOf } from "../mission/checks.ts";
import type { BodyOf } from "../mission/command.ts";
import { missingFile, type ReadFile } from "../mission/files.ts";
import { type Delivered, deliveredOf, ruleProblems, unpatchedMaterials } from "../mission/judge.ts";
import { earlierPatches } from "../mission/patch_stack.ts";
import { readPosting } from "../mission/posting.ts";
import type { PostedRole, Posting } from "../mission/posting_schema.ts";
import { stackedMaterial } from "../mission/stacked_materials.ts";
import type { Mission } from "../mission/state.ts";
import { recomputerOf } from "../rules/mod.ts";
import { readPointer } from "../rules/pull_request/pointer.ts";
import type { Material, Materials, RuleResult } from "../rules/rule.ts";
import { shortfallUnder } from "../rules/tests/counts.ts";
import { at, Flawed } from "./flaw.ts";

/** A verdict, with the mission as it stood when it was given. */
export interface Judged {
  readonly seq: number;
  readonly before: Mission;
  readonly body: BodyOf<"verdict">;
}

/**
 * Runs every recomputed verdict again. Each rule runs by itself, so that a removal hides only the
 * rules that read the removed file, and a false verdict cannot shelter beside it.
 */
export async function auditRules(
  { terms }: Mission,
  verdicts: readonly Judged[],
  read: ReadFile,
): Promise<{ posting?: Posting; recomputed: number; gaps: string[] }> {
  const posting = await unlessRemoved("events[0]", () => readPosting(terms, read));
  if (!posting) {
    const gaps = ["The mission's text was removed, and its rules with it."];
    return { recomputed: 0, gaps };
  }
  const problems = await unlessRemoved("events[0]", () => ruleProblems(posting, read));
  if (problems?.[0]) throw cannotRun(problems[0].where, problems[0].message);

  let recomputed = 0;
  const gaps: string[] = [];
  for (const { seq, before, body } of verdicts) {
    const where = `events[${seq}]`;
    const index = posting.roles.findIndex(({ name }) => name === body.role);
    const role = posting.roles[index]!;
    const checks = checksOf(before, before.terms.roles[index]!);
    const claims = body.results.filter((each) => about(checks, each)!.strength === "recomputed");
    const delivered = deliveredOf(before);
    auditCounts(where, role, body);
    await auditPullRequests(where, role, body, delivered, read);
    if (claims.length === 0) continue;
    const materials = await materialsLeft(posting, role, delivered, read);
    const atPosting = problems ? undefined : await materialsLeft(posting, role, new Map(), read);

    for (const claim of claims) {
      const name = claim.output;
      const rule = role.outputs.find((output) => output.name === name)!.rules[claim.index]!;
      const recomputer = recomputerOf(rule, terms.rulesVersion)!;
      const found = await unlessRemoved(where, async (): Promise<RuleResult | undefined> => {
        // A removal stopped the vetting of the whole posting, and no rule may run unvetted.
        const [fault] = atPosting ? await recomputer.vet(rule, name, atPosting) : [];
        if (fault) throw cannotRun(where, fault.message);
        const bytes = await read(delivered.get(name)!);
        return bytes && await recomputer.check(rule, { name, bytes }, materials);
      });
      // Only a removal hides a sample from an audit.
      if (!found || found.code === "sample_hidden") {
        gaps.push(
          `In event ${seq}, the ${rule.rule} rule of ${name} rests on a file that was removed.`,
        );
      } else if (found.status === claim.status && found.code === claim.code) recomputed++;
      else {
        const message = `The hall said that ${name} gets ${claim.status} (${claim.code}) under ` +
          `its ${rule.rule} rule. Run again, it gets ${found.status} (${found.code}).`;
        throw new Flawed("verdict_differs", where, message);
      }
    }
  }
  return { posting, recomputed, gaps };
}

/** What a runner saw is its word, but its own counts must bear out its pass. */
function auditCounts(where: string, role: PostedRole, { results }: Judged["body"]): void {
  for (const { output: name, index, status, counts, score } of results) {
    const rule = role.outputs.find((output) => output.name === name)!.rules[index]!;
    const shortfall = rule.rule === "tests" && status === "pass" &&
      shortfallUnder(rule, counts!, score);
    if (!shortfall) continue;
    const message = `The runner passed ${name} against its own counts: ${shortfall}.`;
    throw new Flawed("verdict_differs", where, message);
  }
}

/** What GitHub said is the hall's word, but it must be about the pull request that was submitted. */
async function auditPullRequests(
  where: string,
  role: PostedRole,
  { results }: Judged["body"],
  delivered: Delivered,
  read: ReadFile,
): Promise<void> {
  for (const { output: name, index, status, saw } of results) {
    const rule = role.outputs.find((output) => output.name === name)!.rules[index]!;
    const bytes = rule.rule === "pull-request" && status === "pass" &&
      await read(delivered.get(name)!);
    if (!bytes) continue;
    const named = readPointer(rule, { name, bytes });
    const { number, head } = named.ok ? named.pointer : {};
    if (
      saw && saw.number === number && saw.head === head &&
      saw.repoId === (rule.repoId ?? saw.repoId)
    ) continue;
    throw new Flawed(
      "verdict_differs",
      where,
      `The hall passed another pull request, or commit, than ${name} names.`,
    );
  }
}

function cannotRun(where: string, message: string): Flawed {
  return new Flawed("rule_cannot_run", where, `A rule cannot run: ${message}`);
}

/** Every missing file has been shown to be a removed one by now. */
function unlessRemoved<T>(where: string, step: () => Promise<T>): Promise<T | undefined> {
  return at(where, async () => {
    try {
      return await step();
    } catch (error) {
      if (isRefusal(error, "missing_file")) return undefined;
      throw error;
    }
  });
}

/** What a role's rules can name. A removed folder or patch stops only the rules that look into it. */
async function materialsLeft(
  posting: Posting,
  role: PostedRole,
  delivered: Delivered,
  read: ReadFile,
): Promise<Materials> {
  const gone = new Map<string, Material>();
  for (const input of posting.inputs) {
    if (input.kind !== "folder" || await read(input.listing)) continue;
    gone.set(input.name, unreadable("folder", missingFile(input.name, input.listing)));
  }
  const inputs = posting.inputs.filter(({ name }) => !gone.has(name));
  const left = await unpatchedMaterials({ ...posting, inputs }, role, delivered, read);
  const posted = new Map([...gone, ...left]);
  const patches = earlierPatches(posting, role);
  const materials = new Map(posted);
  for (const [name, { kind }] of left) {
    try {
      materials.set(name, await stackedMaterial(name, patches, posted, posting.rulesVersion));
    } catch (error) {
      if (!isRefusal(error, "missing_file")) throw error;
      materials.set(name, unreadable(kind, error));
    }
  }
  return materials;
}

/** A file or folder that throws `missing` at whoever looks into it. */
function unreadable(kind: Material["kind"], missing: unknown): Material {
  const read = (): Promise<never> => Promise.reject(missing);
  return kind === "file" ? { kind, read } : {
    kind: "folder",
    get paths(): never {
      throw missing;
    },
    get links(): never {
      throw missing;
    },
    get executables(): never {
      throw missing;
    },
    read,
  };
}
