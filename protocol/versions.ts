// A mission pins a rules version, which chooses its forms, rules and limits for good. A release that
// changes any of them adds a version, and leaves the earlier ones as they are.

export const RULES_VERSIONS = [1, 2] as const;
export type RulesVersion = (typeof RULES_VERSIONS)[number];

/** The newest version that this release knows. */
export const RULES_VERSION: RulesVersion = RULES_VERSIONS.at(-1)!;

/** How a client names the newest version that it knows. One that names none knows version 1. */
export const VERSION_HEADER = "guildhall-version";
/** The same in an address, for a link or an `EventSource`, which can set no header. */
export const VERSION_PARAMETER = "version";

export interface FeatureEntry {
  /** The first rules version that has it. */
  readonly version: RulesVersion;
  readonly summary: string;
  /**
   * Set where an older version takes the same mission, and gives it another meaning. A mission that
   * pins such a version goes without the feature, and is not refused.
   */
  readonly changesMeaning?: true;
}

/** What a mission may need that version 1 lacks. `mission/features.ts` tells when it does. */
export const FEATURES = {
  "covers-keep": { version: 2, summary: "A `covers` rule has `keep`." },
  "translation-rule": { version: 2, summary: "An output has a `translation` rule." },
  "folder-links": { version: 2, summary: "A folder input holds links that stay inside it." },
  "signs-of-life": { version: 2, summary: "Holders at work must give signs of life." },
  "scan-waivers": { version: 2, summary: "The mission waives some of the scanner's hits." },
  "stacked-patches": {
    version: 2,
    summary: "A role patches, or runs a command on, what an earlier role has patched.",
    changesMeaning: true,
  },
  "diff-quotes": {
    version: 2,
    summary: "A `quotes` rule reads a diff, and takes passages from its new side.",
    changesMeaning: true,
  },
  "tests-rule": {
    version: 2,
    summary: "A `tests` rule, with its counts in verdicts and receipts.",
  },
  guard: {
    version: 2,
    summary: "Guests use up none of its limits. An open mission gains this later, if it needs to.",
  },
  batches: { version: 2, summary: "The mission is one task of a batch." },
} as const satisfies Record<string, FeatureEntry>;
export type Feature = keyof typeof FEATURES;

/** The version that each feature needs, as a hall publishes it. */
export const FEATURE_VERSIONS: Readonly<Record<string, number>> = Object.fromEntries(
  Object.entries<FeatureEntry>(FEATURES).map(([name, { version }]) => [name, version]),
);

export function isFeature(name: unknown): name is Feature {
  return typeof name === "string" && Object.hasOwn(FEATURES, name);
}

export function featureEntry(feature: Feature): FeatureEntry {
  return FEATURES[feature];
}

/** What a mission needs of whoever takes part in it. Version 1 names no features. */
export interface Needs {
  readonly rulesVersion: number;
  readonly features?: readonly string[];
}

/** `rules version 2 (scan-waivers)`. */
export function describeNeeds({ rulesVersion, features = [] }: Needs): string {
  return `rules version ${rulesVersion}${features.length > 0 ? ` (${features.join(", ")})` : ""}`;
}

/** The number after `prefix` in the name of a format, which may be any value. */
export function versionIn(name: unknown, prefix: string): number | undefined {
  if (typeof name !== "string" || !name.startsWith(prefix)) return undefined;
  return parseInt(name.slice(prefix.length), 10);
}

const FEATURE_NAME = /^[a-z][a-z0-9-]{0,39}$/;
const SHOWN_FEATURES = 16;

/**
 * What `terms` need, if that is more than this release knows. They may be any value, as they are
 * looked at before they are parsed.
 */
export function unknownNeeds(terms: unknown): Needs | undefined {
  const { rulesVersion, features } = (terms ?? {}) as Record<string, unknown>;
  if (!Number.isSafeInteger(rulesVersion)) return undefined;
  const version = rulesVersion as number;
  const unknown = (version > 1 && Array.isArray(features) ? features : [])
    .filter((name) => typeof name === "string" && FEATURE_NAME.test(name) && !isFeature(name));
  if (version <= RULES_VERSION && unknown.length === 0) return undefined;
  return { rulesVersion: version, features: unknown.slice(0, SHOWN_FEATURES) };
}
