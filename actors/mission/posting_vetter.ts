import { invalid } from "../../protocol/errors.ts";
import type { ReadFile } from "../../protocol/mission/files.ts";
import type { Posting } from "../../protocol/mission/posting_schema.ts";
import { refuseExposures, scanPosting } from "../../protocol/safety/boundary.ts";
import { type Digest, digestOfJson } from "../../protocol/trust/digest.ts";
import type { AgentId } from "../../protocol/trust/keys.ts";
import type { Context } from "../context.ts";
import { setNewest } from "../runtime/newest.ts";
import { SCAN_IN_PLACE_BYTES } from "./uploads.ts";

const MOST_REMEMBERED = 2000;

/**
 * Scans a posting, and has a checker see that its rules can run. That depends only on its rules and
 * on its inputs' digests, so a requester who posts the same again, as a batch does, needs no checker.
 */
export class PostingVetter {
  readonly #sound = new Map<Digest, true>();

  constructor(private readonly context: Context) {}

  /** `size` is that of the posting's file. */
  async expectSound(
    { requester, posting, size }: { requester: AgentId; posting: Posting; size: number },
    read: ReadFile,
  ): Promise<void> {
    const { checker, scan } = this.context;
    // The requester is part of it, so that nobody can tell by the time what another has posted.
    const key = digestOfJson({ ...posting, title: "", goal: "", batch: null, requester });
    if (this.#sound.has(key) && size <= SCAN_IN_PLACE_BYTES) {
      return refuseExposures(scanPosting(posting, scan));
    }
    const { exposures, problems } = await checker.run("vet", { posting, scan }, read);
    refuseExposures(exposures);
    if (problems.length > 0) throw invalid("The mission", problems);
    setNewest(this.#sound, key, true, MOST_REMEMBERED);
  }
}
