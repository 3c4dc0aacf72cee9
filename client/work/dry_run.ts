import { mustRead, type ReadFile } from "../../protocol/mission/files.ts";
import { type Delivered, judge, type Judgement } from "../../protocol/mission/judge.ts";
import type { PostedRole, Posting } from "../../protocol/mission/posting_schema.ts";
import { failUnreadable } from "../../protocol/rules/file_text.ts";
import { RULE_KINDS } from "../../protocol/rules/kinds.ts";
import { readPointer } from "../../protocol/rules/pull_request/pointer.ts";
import { patchTargetOf } from "../../protocol/mission/patch_stack.ts";
import { type Outgoing, refuseExposures } from "../../protocol/safety/boundary.ts";
import { OutgoingFiles } from "../transport/outgoing_files.ts";
import type { ScanMode } from "../../protocol/safety/mode.ts";
import { Waivers } from "../../protocol/safety/waivers.ts";
import { withGitForm } from "./git_form.ts";

/** A mission's rules and files, from a hall or from disk. */
export interface MissionRules {
  readonly posting: Posting;
  readonly read: ReadFile;
  /** The outputs that are already in. */
  readonly delivered: Delivered;
  /** What the hall scans for. Default: `full`. */
  readonly scan?: ScanMode;
}

/**
 * What a hall would say to `outputs` as `submit` would send them, with nothing sent. A rule that
 * only a runner, a reviewer or GitHub can answer is pending.
 * Throws the refusal that an unsafe or oversized file would get.
 */
export async function dryRun(
  mission: MissionRules,
  outputs: readonly Outgoing[],
  judgeWith: typeof judge = judge,
): Promise<Judgement[]> {
  const parcel = new OutgoingFiles(mission.scan, new Waivers(mission.posting.scan?.allow));
  const delivered = new Map(mission.delivered);
  for (const output of await withGitForm(mission, outputs)) {
    const placed = {
      ...output,
      path: output.name,
      target: patchTargetOf(mission.posting, output.name),
    };
    delivered.set(output.name, (await parcel.add(placed)).file);
  }
  refuseExposures(parcel.exposures);

  const read: ReadFile = async (file) => await parcel.read(file) ?? await mission.read(file);
  const isGiven = ({ name }: { name: string }): boolean =>
    outputs.some((output) => output.name === name);
  const judgements: Judgement[] = [];
  for (const role of mission.posting.roles.filter((role) => role.outputs.some(isGiven))) {
    judgements.push(...await judgeWith(mission.posting, role, delivered, read));
    for (const output of role.outputs.filter(isGiven)) {
      const bytes = await mustRead(read, delivered.get(output.name)!, output.name);
      judgements.push(...awaited(output, bytes));
    }
  }
  return judgements;
}

function awaited({ name, rules }: PostedRole["outputs"][number], bytes: Uint8Array): Judgement[] {
  return rules.flatMap((rule, index): Judgement[] => {
    if (RULE_KINDS[rule.rule].strength === "recomputed") return [];
    const form = rule.rule === "pull-request" ? readPointer(rule, { name, bytes }) : undefined;
    if (form?.ok === false) {
      return [{ output: name, index, rule: rule.rule, ...failUnreadable(form) }];
    }
    const reasons = [{
      message: `${name}: the ${rule.rule} rule is answered after it is submitted.`,
    }];
    return [{
      output: name,
      index,
      rule: rule.rule,
      status: "pending",
      code: "awaits_checker",
      reasons,
    }];
  });
}
