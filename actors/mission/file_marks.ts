import { GuildError } from "../../protocol/errors.ts";
import { mustRead, type NamedFile, type ReadFile } from "../../protocol/mission/files.ts";
import type { Posting } from "../../protocol/mission/posting_schema.ts";
import { patchTargetOf } from "../../protocol/mission/patch_stack.ts";
import { type FileScan, refuseExposures } from "../../protocol/safety/boundary.ts";
import { HIT_KINDS, type HitKind } from "../../protocol/safety/hit.ts";
import type { Target } from "../../protocol/mission/patch_stack.ts";
import { Waivers } from "../../protocol/safety/waivers.ts";
import type { Context } from "../context.ts";

// A file is stored by its digest, before any command says where it belongs. So its upload marks it
// with what the scan let pass, and each command that names it must have the right to that.

const PATCH_MARK = "patch:";

export type MarkedFile = NamedFile & { readonly marks: readonly string[] };

/** The marks of a file that passed `scan`, as a patch of `target` if it has one. */
export function marksOf({ holds, waived }: FileScan, target: Target | undefined): string[] {
  return [...holds, ...waived, ...target ? [PATCH_MARK + target.name] : []];
}

/** Throws unless the mission lets each file be public under the name that it is given. */
export async function expectCovered(
  { checker, scan }: Context,
  read: ReadFile,
  posting: Posting,
  files: readonly MarkedFile[],
): Promise<void> {
  if (scan === "off") return;
  const waivers = new Waivers(posting.scan?.allow);
  for (const { name, path, file, use, public: declared, marks } of files) {
    const target = use === "output" ? patchTargetOf(posting, name) : undefined;
    const isWaived = (kind: HitKind): boolean =>
      use === "posting"
        ? waivers.proseKinds.includes(kind)
        : path !== undefined && waivers.coversPath(path, kind);
    // A patch is read otherwise than a file, so the marks of one say nothing about the other.
    if (
      marks.find((mark) => mark.startsWith(PATCH_MARK)) !== (target && PATCH_MARK + target.name)
    ) {
      const bytes = await mustRead(read, file, name);
      const again = { name, bytes, public: declared, target, waived: HIT_KINDS.filter(isWaived) };
      const [found] = await checker.run("scan", { files: [again], scan, allow: waivers.allow });
      refuseExposures(found!.exposures);
      continue;
    }
    const kind = HIT_KINDS.find((kind) =>
      marks.includes(kind) && !(declared as string[]).includes(kind) && !isWaived(kind)
    );
    if (kind === undefined) continue;
    throw new GuildError("unsafe_content", `${name} holds a hit (${kind}) that nothing waives.`, {
      where: name,
      next: "A waiver must be on the record: under the mission's scan.allow or, for email and " +
        "phone, as public in the command too.",
    });
  }
}
