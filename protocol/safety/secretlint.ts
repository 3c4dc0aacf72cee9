import { creator as onePassword } from "@secretlint/secretlint-rule-1password";
import { creator as anthropic } from "@secretlint/secretlint-rule-anthropic";
import { creator as databricks } from "@secretlint/secretlint-rule-databricks";
import { creator as docker } from "@secretlint/secretlint-rule-docker";
import { creator as figma } from "@secretlint/secretlint-rule-figma";
import { creator as github } from "@secretlint/secretlint-rule-github";
import { creator as gitlab } from "@secretlint/secretlint-rule-gitlab";
import { creator as grafana } from "@secretlint/secretlint-rule-grafana";
import { creator as vault } from "@secretlint/secretlint-rule-hashicorp-vault";
import { creator as huggingFace } from "@secretlint/secretlint-rule-huggingface";
import { creator as linear } from "@secretlint/secretlint-rule-linear";
import { creator as npm } from "@secretlint/secretlint-rule-npm";
import { creator as openAi } from "@secretlint/secretlint-rule-openai";
import { creator as shopify } from "@secretlint/secretlint-rule-shopify";
import { creator as slack } from "@secretlint/secretlint-rule-slack";
import type { Report } from "./hit.ts";
import { eachMatch } from "./matches.ts";
import { isPlaceholder } from "./placeholder.ts";

// Secretlint's rules, run without its engine, which is asynchronous and reads a clock, and without
// its preset, which imports `node:path` and obeys `secretlint-disable` comments in the text.

/** The part of a rule that is used here. The packages each bring their own copy of its full type. */
interface RuleCreator {
  create(context: never, options: never): { file?(source: never): unknown };
}

type Range = readonly [start: number, end: number];

interface Rule {
  readonly what: string;
  /** How its tokens begin. A rule sees only the text that follows one of these. */
  readonly prefix: string;
  readonly find: (content: string) => Range[];
}

function rule(what: string, prefix: string, creator: RuleCreator): Rule {
  let found: Range[] = [];
  const context = {
    // Secretlint's messages quote the secret, so none is ever made.
    createTranslator: () => (): undefined => undefined,
    report: ({ range }: { range: Range }): number => found.push(range),
  };
  const handlers = creator.create(context as never, {} as never);
  const find = (content: string): Range[] => {
    found = [];
    // With a path that no rule knows, none applies the checks that it keeps for certain files.
    handlers.file?.({ content, filePath: "text" } as never);
    return found;
  };
  return { what, prefix, find };
}

const RULES: readonly Rule[] = [
  rule("a 1Password token", "ops_ey", onePassword),
  rule("an Anthropic key", "sk-ant-api", anthropic),
  rule("a Databricks token", "dapi", databricks),
  rule("a Docker token", "dckr_pat_", docker),
  rule("a Figma token", "figd_", figma),
  rule("a GitHub token", "gh[pousr]_|github_pat_", github),
  rule("a GitLab token", "glpat-", gitlab),
  rule("a Grafana token", "glc_|glsa_", grafana),
  rule("a Vault token", "hv[sbr]\\.", vault),
  rule("a Hugging Face token", "hf_", huggingFace),
  rule("a Linear key", "lin_api_", linear),
  rule("an npm token", "npm_", npm),
  rule("an OpenAI key", "sk-", openAi),
  rule("a Shopify token", "shp(?:pa|ca|at|ss)_", shopify),
  rule("a Slack token", "xox[bpaor]-(?=\\d)|xapp-(?=\\d)", slack),
  rule("a Slack webhook", "https://hooks\\.slack\\.com/", slack),
];

// A token does not begin inside a word, though it may follow an escape such as `%3D`.
const PREFIXES = new RegExp(
  `(?:(?<![A-Za-z])|(?<=%[0-9A-F]{2}))(?:${RULES.map(({ prefix }) => `(${prefix})`).join("|")})` +
    "(?=[\\w.+/=-]{20})",
  "g",
);
const KEYWORDS = new RegExp(RULES.map(({ prefix }) => prefix).join("|"));
const WORD_CHARS = 4096;
const WORD = new RegExp(`[\\w.+/=:-]{1,${WORD_CHARS}}`, "y");

/** Reports the tokens that secretlint's rules know. Each rule reads a character at most twice. */
export function findSecretlintTokens(text: string, report: Report): void {
  if (!KEYWORDS.test(text)) return;
  const readUpTo = new Map<Rule, number>();
  eachMatch(PREFIXES, text, (match) => {
    const rule = RULES[match.indexOf(match[0], 1) - 1]!;
    if (match.index < (readUpTo.get(rule) ?? 0)) return;
    WORD.lastIndex = match.index;
    const word = WORD.exec(text)![0];
    // A token may straddle the end of a word that was cut, so its second half is read again.
    readUpTo.set(rule, match.index + (word.length < WORD_CHARS ? word.length : WORD_CHARS / 2));
    if (rule.find(word).some((range) => !isPlaceholder(word.slice(...range)))) {
      report("credential", match.index, rule.what);
    }
  });
}
