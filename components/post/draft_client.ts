import type { Problem } from "../../protocol/errors.ts";
import type { Posting } from "../../protocol/mission/posting_schema.ts";
import type { Terms } from "../../protocol/mission/terms.ts";
import type { Exposure } from "../../protocol/safety/refusal.ts";
import type { Draft } from "./draft.ts";

export interface Checked {
  readonly prepared?: { posting: Posting; terms: Terms; warnings: readonly string[] };
  readonly faults?: readonly Problem[];
  readonly exposures?: readonly Exposure[];
  readonly sites?: readonly string[];
}

/** What the form needs of the browser's storage, its key and its hall. The island supplies it. */
export interface DraftClient {
  save(draft: Draft): Promise<void>;
  check(draft: Draft): Promise<Checked>;
  activeHelpers(posting: Posting): Promise<ReadonlyMap<string, number>>;
  readDeclarations(sites: readonly string[]): Promise<Draft["declarations"]>;
  post(draft: Draft): Promise<{ mission: string; isNew: boolean }>;
}
