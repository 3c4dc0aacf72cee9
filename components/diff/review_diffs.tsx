import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Delivery } from "../../protocol/mission/facts.ts";
import { patchTargetOf, type Target } from "../../protocol/mission/patch_stack.ts";
import type { MissionView } from "../../protocol/mission/view.ts";
import { digestOf } from "../../protocol/trust/digest.ts";
import { fileAddress } from "../addresses.ts";
import { changesOf, DIFF_LIMITS, isPatch } from "./changes.ts";
import type { Comments } from "./comments.ts";
import { Diff } from "./diff.tsx";
import { type DiffPart, partsOf } from "./model.ts";

const PART_ROWS = 1000;

interface Props {
  readonly view: Pick<MissionView, "id" | "posting">;
  readonly outputs: readonly Delivery[];
  readonly comments: Comments;
}

/** The patches among the outputs under review, with their lines open to comments. */
export function ReviewDiffs({ view: { id, posting }, outputs, comments }: Props): JSX.Element {
  return (
    <>
      {outputs.map((output) => {
        const target = patchTargetOf(posting, output.name);
        return isPatch(output.name, target) && (
          <FetchedDiff key={output.name} mission={id} {...{ output, target, comments }} />
        );
      })}
    </>
  );
}

function FetchedDiff(
  { mission, output, target, comments }: {
    mission: string;
    output: Delivery;
    target: Target | undefined;
    comments: Comments;
  },
): JSX.Element {
  const { name, file: { digest } } = output;
  const [parts, setParts] = useState<DiffPart[] | "unshown">();
  const [at, setAt] = useState(0);
  useEffect(() => {
    const stop = new AbortController();
    fetchParts(mission, output, target, stop.signal).catch(() => undefined)
      .then((read) => stop.signal.aborted || setParts(read ?? "unshown"));
    return () => stop.abort();
  }, [digest]);

  if (!parts) return <p class="quiet busy">Reading {name}</p>;
  if (parts === "unshown") {
    return <p class="notice note">{name} cannot be shown here. Open it, or download it.</p>;
  }
  return (
    <section class="stack" aria-label={`The changes in ${name}`}>
      {parts.length > 1 && (
        <label class="check">
          {name} is long. Show
          <select value={at} onChange={({ currentTarget }) => setAt(currentTarget.selectedIndex)}>
            {parts.map(({ files: [first] }, index) => (
              <option key={index} value={index}>
                part {index + 1} of {parts.length}, from {first!.path}
              </option>
            ))}
          </select>
        </label>
      )}
      <Diff part={parts[at]!} id={`review-${digest.slice(-8)}`} commenting={{ digest, comments }} />
      {at + 1 < parts.length && (
        <p class="notice note">
          This is part {at + 1} of {parts.length}. Choose the next above the changes.
        </p>
      )}
    </section>
  );
}

/** A review signs the digest, so only bytes that have it are shown. */
async function fetchParts(
  mission: string,
  { name, file: { digest, size } }: Delivery,
  target: Target | undefined,
  signal: AbortSignal,
): Promise<DiffPart[] | undefined> {
  if (size > DIFF_LIMITS.bytes) return undefined;
  const response = await fetch(fileAddress(mission, digest, name), { signal });
  const bytes = new Uint8Array(await response.arrayBuffer());
  const changes = digestOf(bytes) === digest ? changesOf(bytes, target) : undefined;
  return changes && partsOf(changes, PART_ROWS);
}
