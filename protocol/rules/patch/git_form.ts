import { decodeText, utf8 } from "../../text/decode.ts";
import type { RulesVersion } from "../../versions.ts";
import { applyParsed } from "./apply.ts";
import type { AppliedPatch, Change, PatchTree } from "./changes.ts";
import { gitFault } from "./git_faults.ts";
import { type ByteString, fromByteString, sameBytes, toByteString } from "./lines.ts";
import { parsePatch } from "./parse.ts";
import { rewriteChanges, rewriteHeaders } from "./rewrite.ts";

/**
 * The same change, in a form that plain `git apply` takes and that `version` reads. Gives `bytes`
 * itself if they are in that form, or are no patch of `tree`, so that a rule can say why not.
 * Without a tree, only what the patch's own text shows is mended.
 */
export async function inGitForm(
  bytes: Uint8Array,
  tree: PatchTree | undefined,
  version: RulesVersion,
): Promise<Uint8Array> {
  const decoded = decodeText(bytes);
  const narrow = decoded?.encoding.startsWith("utf-16") ? utf8(decoded.text) : bytes;
  const patch = parsePatch(narrow, tree?.onlyFile, version);
  if (!patch.ok) return narrow;
  const meant = tree && await applyParsed(patch, tree);
  if (meant?.ok === false) return narrow;
  if (!gitFault(patch, tree && meant && { steps: meant.steps, tree })) return narrow;

  const ifSound = async (text: ByteString): Promise<Uint8Array | undefined> => {
    const mended = fromByteString(text);
    const parsed = parsePatch(mended, tree?.onlyFile, version);
    if (!parsed.ok) return undefined;
    if (!tree || !meant) return gitFault(parsed) ? undefined : mended;
    const made = await applyParsed(parsed, tree);
    const isSound = made.ok && !gitFault(parsed, { steps: made.steps, tree });
    return isSound && sameResult(made, meant, tree) ? mended : undefined;
  };

  // The smallest repair comes first, as it keeps a series of commits fit for `git am`.
  let text = toByteString(narrow).slice(patch.marked ? 3 : 0);
  if (!text.endsWith("\n")) text += "\n";
  if (patch.commits.flat().every(({ crlf }) => crlf)) text = text.replaceAll("\r\n", "\n");
  const plain = parsePatch(fromByteString(text), tree?.onlyFile, version);
  return await ifSound(text) ??
    (plain.ok ? await ifSound(rewriteHeaders(plain)) : undefined) ??
    (tree && meant && await ifSound(await rewriteChanges(patch, meant, tree))) ??
    narrow;
}

function sameResult(a: AppliedPatch, b: AppliedPatch, tree: PatchTree): boolean {
  const same = (one: Change, other: Change | undefined): boolean => {
    if (one.kind === "deleted" || other?.kind !== "written") return one.kind === other?.kind;
    const [first, second] = [one, other].map(({ executable, origin, link }) =>
      link ? "link" : executable ?? tree.executables?.has(origin!) ?? false
    );
    return first === second && sameBytes(one.bytes, other.bytes);
  };
  return a.changes.size === b.changes.size &&
    [...a.changes].every(([path, change]) => same(change, b.changes.get(path)));
}
