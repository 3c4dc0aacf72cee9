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

// Asked of short prefixes, so that text cannot be packed with them to call a rule every few bytes.
const BODY = "(?=[A-Za-z0-9]{20})";

const RULES: readonly Rule[] = [
  rule("a 1Password token", "ops_ey", onePassword),
  rule("an Anthropic key", "sk-ant-api", anthropic),
  rule("a Databricks token", `dapi${BODY}`, databricks),
  rule("a Docker token", "dckr_pat_", docker),
  rule("a Figma token", "figd_", figma),
  rule("a GitHub token", `gh[pousr]_${BODY}|ghs_(?=\\d{1,20}_ey)|github_pat_`, github),
  rule("a GitLab token", "glpat-", gitlab),
  rule("a Grafana token", `glc_(?=[A-Za-z0-9+/]{20})|glsa_${BODY}`, grafana),
  rule("a Vault token", "hv[sbr]\\.(?=[\\w-]{90})", vault),
  rule("a Hugging Face token", `hf_${BODY}`, huggingFace),
  rule("a Linear key", "lin_api_", linear),
  rule("an npm token", `npm_${BODY}`, npm),
  rule("an OpenAI key", `sk-${BODY}|sk-(?:proj|svcacct|admin)-`, openAi),
  rule("a Shopify token", `shp(?:pa|ca|at|ss)_${BODY}`, shopify),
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
const WORD = /^[\w.+/=:-]{20,4096}/;

export function hasSecretlintPrefix(text: string): boolean {
  return KEYWORDS.test(text);
}

/** Reports the tokens that secretlint's rules know. */
export function findSecretlintTokens(text: string, report: Report): void {
  eachMatch(PREFIXES, text, (match) => {
    const { index, 0: prefix } = match;
    // Stopping where the prefix comes again keeps a rule from reading the same text over and over.
    const next = text.indexOf(prefix, index + prefix.length);
    const word = WORD.exec(text.slice(index, next === -1 ? undefined : next))?.[0];
    if (word === undefined) return;
    const rule = RULES[match.indexOf(prefix, 1) - 1]!;
    const token = rule.find(word).find(([start]) => start === 0);
    if (token && !isPlaceholder(word.slice(...token))) report("credential", index, rule.what);
  });
}
