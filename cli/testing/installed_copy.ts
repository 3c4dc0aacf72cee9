import type { Finding } from "./findings.ts";
import type { Changes } from "./tree.ts";

const INSTALL = /\bpip[\d.]* +install\b([^;&|\n]*)/g;
const OWN_PROJECT = /(?<!(?:^|\s)(?:-e|--editable)\s*)\s["']?\.\/?(?:\[[^\]]*\])?["']?(?:\s|$)/;

/** `finding`, with a word on the setup where that may have kept the tests from seeing `code`. */
export function withInstalledCopy(finding: Finding, setup: string, code: Changes): Finding {
  const isCopied = /\bsetup\.py +install\b/.test(setup) ||
    [...setup.matchAll(INSTALL)].some(([, args]) => OWN_PROJECT.test(args!));
  const isUnseen = ["not_fixed", "hidden_failed", "added_test_fails"].includes(finding.code) &&
    [...code.keys()].some((path) => path.endsWith(".py"));
  if (!isCopied || !isUnseen) return finding;
  const cause = "The setup installs a copy of the project before any patch. If the tests import " +
    "that copy, as in a src layout, no fix reaches them, and the requester must change the setup " +
    "to pip install -e.";
  return { ...finding, messages: [cause, ...finding.messages] };
}
