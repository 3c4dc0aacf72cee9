import { LIMITS } from "../../protocol/limits.ts";
import type { Offer, OutputOf } from "../../protocol/manifest/operations.ts";

/** A helper mostly takes one of the first offers, so it reads few until it has to look further. */
const FIRST_PAGE = 8;

/** The part of a wait that says which offers to read, and which answer is no news. */
export interface Asking {
  readonly unless: string;
  readonly skip: number;
  readonly limit: number;
}

/** No answer has this state, so the hall answers at once. */
export const AFRESH: Asking = { unless: "", skip: 0, limit: FIRST_PAGE };

/** What a hall can be asked. One that knows only rules version 1 always gives a whole page. */
export function askingFor(
  { rulesVersion }: { rulesVersion: number },
  { limit, ...asking }: Asking,
): Omit<Asking, "limit"> & { limit?: number } {
  return rulesVersion > 1 ? { ...asking, limit } : asking;
}

/** The offers of a page, less those of its last mission if more of them may follow. */
function wholeMissions({ limit, skip }: Asking, offers: readonly Offer[]): readonly Offer[] {
  if (offers.length < limit || skip + offers.length >= LIMITS.offers) return offers;
  return offers.filter(({ mission }) => mission !== offers.at(-1)!.mission);
}

export interface OfferPage {
  readonly offers: readonly Offer[];
  /** Whether these are only the first few, and a longer page would follow. */
  readonly isCut: boolean;
}

export function pageOf(asking: Asking, offers: readonly Offer[]): OfferPage {
  const isCut = asking.limit < LIMITS.pageItems && offers.length >= asking.limit;
  return { offers: wholeMissions(asking, offers), isCut };
}

/** What to ask when an answer held nothing to do. Offers that are left must not hide later ones. */
export function askingAfter(
  asking: Asking,
  { offers, state }: OutputOf<"agent.wait">,
  hasRoom: boolean,
): Asking {
  const { unless, skip, limit } = asking;
  if (!hasRoom) return { unless: state, skip: 0, limit: 0 };
  if (limit === 0 || (unless !== "" && skip > 0)) return AFRESH;
  const { isCut, offers: { length: read } } = pageOf(asking, offers);
  if (isCut) return { ...AFRESH, limit: LIMITS.pageItems };
  return read < offers.length
    ? { unless: "", skip: skip + read, limit }
    : { unless: state, skip, limit };
}
