import { base64 } from "@scure/base";
import * as z from "zod";
import { GuildError, invalid } from "../../protocol/errors.ts";
import { LIMITS } from "../../protocol/limits.ts";
import type { ReadFile } from "../../protocol/mission/files.ts";
import { contentOf } from "../../protocol/mission/note.ts";
import { parse, parseJson } from "../../protocol/parse.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { pathFault } from "../../protocol/text/path.ts";
import { type Digest, digestOfFile } from "../../protocol/trust/digest.ts";
import { withSalt } from "../transport/outgoing_files.ts";
import type { Files, TreeFile } from "./input_sources.ts";

// Hidden tests and mutants never go to the hall. Each folder is packed as one salted file, which
// stays with the runner, and the pact pins that file's digest.

const SUBJECT = "The packed folder";

const Packed = z.array(z.strictObject({
  path: z.string().refine((path) => !pathFault(path), "is no path inside a folder"),
  base64: z.string(),
  executable: z.boolean(),
})).min(1);

/** Gives the packed folder that has a digest, if this machine has it. */
export type ReadWithheld = (digest: Digest) => Promise<Uint8Array | undefined>;

/** Packs the folder at `path`. Refuses one that the files which go `public` would give away. */
export async function packFolder(
  path: string,
  files: Files,
  readPublic: ReadFile,
): Promise<{ digest: Digest; bytes: Uint8Array; warnings: string[] }> {
  const opened = await files.open(path);
  if (opened.kind === "file") throw refusal("is a file; name the folder that holds it");
  const link = opened.files.find(({ link }) => link);
  if (link) throw refusal(`holds the link ${link.path}; put the file itself there`);
  const filled = opened.files.filter(({ bytes }) => bytes.length > 0);
  if (filled.length === 0) throw refusal("is a folder with no files that are not empty or ignored");
  if (filled.reduce((sum, { bytes }) => sum + bytes.length, 0) > LIMITS.fileBytes) {
    throw new GuildError("too_large", `It holds over ${LIMITS.fileBytes / 2 ** 20} MiB.`, {
      next: "Keep only the tests in it.",
    });
  }
  const exposed = [];
  for (const { path, bytes } of filled) {
    const file = { digest: await digestOfFile(bytes), size: bytes.length };
    if (await readPublic(file)) exposed.push(path);
  }
  if (exposed.length === filled.length) {
    throw refusal("is also among the inputs, where helpers would read it; move or exclude it");
  }
  const packed = opened.files.map(({ path, bytes, executable }) => (
    { path, base64: base64.encode(bytes), executable }
  ));
  const bytes = withSalt(utf8(JSON.stringify(packed)));
  const warnings = [
    ...exposed.map((each) => `${opened.name}/${each} is no secret: an input has the same content.`),
    ...opened.skipped.map(({ path, why }) => `${opened.name}/${path} is left out: ${why}.`),
  ];
  return { digest: await digestOfFile(bytes), bytes, warnings };
}

export function unpackFolder(bytes: Uint8Array): TreeFile[] {
  return parse(Packed, parseJson(contentOf(bytes, SUBJECT), SUBJECT), SUBJECT)
    .map(({ path, base64: text, executable }) => ({
      path,
      bytes: base64.decode(text),
      executable,
    }));
}

function refusal(message: string): GuildError {
  return invalid("The mission", [{ where: "", message }]);
}
