import type { ReadFile } from "../../../protocol/mission/files.ts";
import { judge, materialsOf } from "../../../protocol/mission/judge.ts";
import type { PostedRole, Posting } from "../../../protocol/mission/posting_schema.ts";
import { RULE_KINDS } from "../../../protocol/rules/kinds.ts";
import { listed } from "../../../protocol/rules/reasons.ts";
import { digestOfFile } from "../../../protocol/trust/digest.ts";
import { sourceOf } from "../encoding_warnings.ts";
import { lazyDeliveries, type LazyDelivery } from "./lazy_deliveries.ts";
import { type PostedOutput, reachOf } from "./patch_reach.ts";

/** The most that one trial reads: its delivery and its rules' sources, once for each rule. */
const TRIAL_BYTES = 16 * 1024 * 1024;
const TRIALS_MS = 3000;

export interface TrialOptions {
  /** No trial starts after this long. */
  readonly withinMs?: number;
  /** Runs the rules, where they should not run on this thread. */
  readonly judge?: typeof judge;
}

/** A warning for each output whose rules pass a delivery that took no work. */
export async function lazyDeliveryWarnings(
  posting: Posting,
  read: ReadFile,
  { withinMs = TRIALS_MS, judge: judgeWith = judge }: TrialOptions,
): Promise<string[]> {
  const endsAt = performance.now() + withinMs;
  const passes = async (role: PostedRole, name: string, bytes: Uint8Array): Promise<boolean> => {
    const file = { digest: await digestOfFile(bytes), size: bytes.length };
    const readAlso: ReadFile = (ref) =>
      ref.digest === file.digest ? Promise.resolve(bytes) : read(ref);
    const judgements = await judgeWith(posting, role, new Map([[name, file]]), readAlso);
    return judgements.every(({ status }) => status === "pass");
  };

  const warnings: string[] = [];
  const untried = new Set<string>();
  for (const role of posting.roles.filter(isOnlyRecomputed)) {
    const materials = await materialsOf(posting, role, new Map(), read);
    for (const output of role.outputs) {
      const reach = reachOf(posting, output, materials);
      for (const delivery of await lazyDeliveries(posting, output, reach, read)) {
        if (performance.now() >= endsAt || costOf(posting, output, delivery) > TRIAL_BYTES) {
          untried.add(output.name);
        } else if (await passes(role, output.name, await delivery.bytes())) {
          warnings.push(
            `The role ${role.name} can deliver ${delivery.what} as ${output.name}, and its rules ` +
              `pass. ${delivery.cure.replace(/^a/, "A")} would stop that.`,
          );
          untried.delete(output.name);
          break;
        }
      }
    }
  }
  if (untried.size === 0) return warnings;
  return [
    ...warnings,
    `Not every lazy delivery was tried on ${listed([...untried])}, as that would take long. To ` +
    "try one, such as a copy of an input, run: guildhall check FILE OUTPUT=PATH",
  ];
}

/** A runner, a reviewer or GitHub sees all of a role's work, and may stop any of it. */
function isOnlyRecomputed({ outputs }: PostedRole): boolean {
  return outputs.every(({ rules }) =>
    rules.every(({ rule }) => RULE_KINDS[rule].strength === "recomputed")
  );
}

function costOf(
  { inputs, sealed }: Posting,
  { rules }: PostedOutput,
  { size }: LazyDelivery,
): number {
  const files = [...inputs.filter((input) => input.kind === "file"), ...sealed];
  return rules.reduce((sum, rule) => {
    const source = files.find(({ name }) => name === sourceOf(rule));
    return sum + size + (source?.file.size ?? 0);
  }, 0);
}
