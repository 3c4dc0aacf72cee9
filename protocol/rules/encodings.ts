import { encodingNotice } from "../text/encoding_notice.ts";
import type { RulesVersion } from "../versions.ts";
import { RULE_LIMITS } from "./limits.ts";
import { recomputerOf, type Rule } from "./mod.ts";
import { clip, counted } from "./reasons.ts";
import type { Material, Materials, Output, RuleFault, RuleResult } from "./rule.ts";

// One stray byte makes a whole file Windows-1252, and verdicts are frozen on that. So whatever a
// rule says against such a file also says how the file was read.

/** The rules that never guess at an encoding. */
const BYTE_RULES: ReadonlySet<Rule["rule"]> = new Set([
  "patch",
  "digest",
  "translation",
  "command",
  "tests",
  "review",
]);

type FilesRead = Map<string, { readonly bytes: Uint8Array; readonly secret?: boolean }>;

/** What `rule` says of `output`, or `undefined` if somebody must attest or judge it. */
export async function checkRule(
  rule: Rule,
  output: Output,
  materials: Materials,
  version: RulesVersion,
): Promise<RuleResult | undefined> {
  const files: FilesRead = new Map([[output.name, output]]);
  const result = await recomputerOf(rule, version)?.check(
    rule,
    output,
    recording(rule, materials, files),
  );
  if (result?.status !== "fail" || !readsText(rule)) return result;
  const notices = noticesOf(files);
  const reasons = result.reasons.map((reason) => (
    { ...reason, message: withNotices(reason.message, notices) }
  ));
  return { ...result, reasons };
}

/** Why a recomputed `rule` could never run or pass. */
export async function vetRule(
  rule: Rule,
  outputName: string,
  materials: Materials,
  version: RulesVersion,
): Promise<RuleFault[]> {
  const files: FilesRead = new Map();
  const faults = await recomputerOf(rule, version)?.vet(
    rule,
    outputName,
    recording(rule, materials, files),
  );
  if (!faults?.length) return [];
  const notices = noticesOf(files);
  return faults.map((fault) => ({ ...fault, message: withNotices(fault.message, notices) }));
}

export function readsText({ rule }: Rule): boolean {
  return !BYTE_RULES.has(rule);
}

/** `materials`, which put in `files` each file that `rule` reads as text. */
function recording(rule: Rule, materials: Materials, files: FilesRead): Materials {
  if (!readsText(rule)) return materials;
  const record = <Bytes extends Uint8Array | undefined>(name: string, secret = false) =>
  (
    bytes: Bytes,
  ): Bytes => {
    if (bytes) files.set(name, { bytes, secret });
    return bytes;
  };
  const recorded = (name: string, material: Material): Material => {
    switch (material.kind) {
      case "file":
        return { ...material, read: () => material.read().then(record(name)) };
      case "sealed":
        return { ...material, read: () => material.read().then(record(name, true)) };
      case "folder":
        return { ...material, read: (path) => material.read(path).then(record(`${name}/${path}`)) };
      default:
        return material;
    }
  };
  return new Map([...materials].map(([name, material]) => [name, recorded(name, material)]));
}

function noticesOf(files: FilesRead): string[] {
  return [...files].flatMap(([name, { bytes, secret }]) =>
    encodingNotice(clip(name), bytes, { secret }) ?? []
  );
}

/** Two notices leave room for the message: the output's, say, and its source's. */
function withNotices(message: string, notices: readonly string[]): string {
  if (notices.length === 0) return message;
  const more = notices.length > 2 ? [`Likewise ${counted(notices.length - 2, "more file")}.`] : [];
  const ending = ` (${[...notices.slice(0, 2), ...more].join(" ")})`;
  return clip(message, RULE_LIMITS.reasonChars - ending.length) + ending;
}
