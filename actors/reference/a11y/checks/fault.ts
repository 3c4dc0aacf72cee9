import type { Kind } from "../finding.ts";
import type { Element, Page } from "../page.ts";

/** What a check reports. The audit adds the place, the quotation and the surroundings. */
export interface Fault {
  readonly kind: Kind;
  readonly element: Element;
  readonly message: string;
  readonly suggestion?: string | undefined;
}

/** Yields lazily, so that the audit can stop at its limit of findings. */
export type PageCheck = (page: Page) => Iterable<Fault>;
