import type { Problem } from "../errors.ts";
import type { Rule } from "../rules/mod.ts";
import {
  type Feature,
  featureEntry,
  FEATURES,
  RULES_VERSION,
  type RulesVersion,
} from "../versions.ts";
import { isNamedAsPatch, stacksPatches } from "./patch_stack.ts";
import type { Posting } from "./posting_schema.ts";

type Outline = Omit<Posting, "rulesVersion" | "features">;
type Form = Pick<Posting, "rulesVersion" | "features">;

/** When a mission uses each feature. Whatever version 1 could not parse must be found here. */
const IS_USED: Record<Feature, (posting: Outline) => boolean> = {
  // No posting asks for it: a mission gains it by a later command.
  guard: () => false,
  batches: ({ batch }) => batch !== undefined,
  "tests-rule": (posting) => hasRule(posting, ({ rule }) => rule === "tests"),
  "covers-keep": (posting) => hasRule(posting, (rule) => rule.rule === "covers" && !!rule.keep),
  "translation-rule": (posting) => hasRule(posting, ({ rule }) => rule === "translation"),
  "folder-links": ({ inputs }) => inputs.some((input) => input.kind === "folder" && !!input.links),
  "signs-of-life": ({ time }) => time.aliveMs !== undefined,
  "scan-waivers": ({ scan }) => scan !== undefined,
  "stacked-patches": stacksPatches,
  "diff-quotes": quotesDiff,
};

function quotesDiff({ roles, inputs }: Outline): boolean {
  const outputs = roles.flatMap((role) => role.outputs);
  const isDiff = (source: string): boolean =>
    isNamedAsPatch(source) &&
      !inputs.some(({ name, kind }) => name === source && kind !== "file") ||
    outputs.some(({ name, rules }) =>
      name === source && rules.some(({ rule }) => rule === "patch")
    );
  return outputs.some(({ rules }) =>
    rules.some((rule) => rule.rule === "quotes" && isDiff(rule.source))
  );
}

function hasRule({ roles }: Outline, test: (rule: Rule) => boolean): boolean {
  return roles.some(({ outputs }) => outputs.some(({ rules }) => rules.some(test)));
}

/** The features that `posting` needs, if it may have the rules of `version` at most. */
function featuresOf(posting: Outline, version: RulesVersion): Feature[] {
  return (Object.keys(FEATURES) as Feature[]).sort().filter((feature) => {
    const entry = featureEntry(feature);
    const isUsed: (posting: Outline) => boolean = IS_USED[feature];
    return (entry.version <= version || !entry.changesMeaning) && isUsed(posting);
  });
}

/** The oldest form that can say `posting`, so that most helpers can take it, or else the `pinned`. */
export function formOf(posting: Outline, pinned?: RulesVersion): Form {
  const features = featuresOf(posting, pinned ?? RULES_VERSION);
  const rulesVersion = pinned ??
    Math.max(1, ...features.map((feature) => featureEntry(feature).version)) as RulesVersion;
  return rulesVersion === 1 ? { rulesVersion } : { rulesVersion, features };
}

/** Where a posting uses more than its form names, so that an older client would be sent it. */
export function formProblems(posting: Posting): Problem[] {
  const { rulesVersion, features = [] } = posting;
  return featuresOf(posting, rulesVersion).flatMap((feature): Problem[] => {
    const { version } = featureEntry(feature);
    if (version > rulesVersion) {
      const message = `is ${rulesVersion}, and the mission uses ${feature}, which came with ` +
        `version ${version}; raise it, or leave it out`;
      return [{ where: "rulesVersion", message }];
    }
    const message = `leaves out ${feature}, which the mission uses; name it`;
    return features.includes(feature) ? [] : [{ where: "features", message }];
  });
}
