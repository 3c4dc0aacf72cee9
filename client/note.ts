import type { FileRef } from "../protocol/mission/names.ts";
import { fromUtf8 } from "../protocol/text/decode.ts";
import { digestOf } from "../protocol/trust/digest.ts";
import { withSalt } from "./transport/outgoing_files.ts";

/** Salted prose for a command to name and carry. */
export interface Note {
  readonly ref: FileRef;
  readonly text: string;
}

export function noteOf(content: Uint8Array): Note {
  const bytes = withSalt(content);
  return { ref: { digest: digestOf(bytes), size: bytes.length }, text: fromUtf8(bytes)! };
}
