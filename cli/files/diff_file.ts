import { Buffer } from "node:buffer";

/** A file on one side of a diff. The bytes of a link are its target. */
export interface DiffFile {
  readonly path: string;
  readonly bytes: Uint8Array;
  readonly executable?: boolean;
  readonly link?: true;
}

/** How git writes the kind of an entry. */
export const MODES = {
  file: "100644",
  executable: "100755",
  link: "120000",
  submodule: "160000",
} as const;

export function isBinary(file: DiffFile | undefined): boolean {
  return file !== undefined && file.bytes.includes(0);
}

export function hasSameBytes(a: DiffFile | undefined, b: DiffFile | undefined): boolean {
  return a !== undefined && b !== undefined && Buffer.compare(a.bytes, b.bytes) === 0;
}

export function modeOf(file: DiffFile): string {
  return file.link ? MODES.link : file.executable ? MODES.executable : MODES.file;
}

/** One character a byte, so that any encoding comes through unchanged. */
export function byteText(bytes: Uint8Array = new Uint8Array()): string {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("latin1");
}
