import { base64 } from "@scure/base";
import { GuildError, invalid } from "../../protocol/errors.ts";
import type { FileSource } from "../../protocol/mission/mission_file.ts";
import type { PublicKinds } from "../../protocol/mission/names.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import type { LeftOut } from "./left_out.ts";

export interface TreeFile {
  readonly path: string;
  readonly bytes: Uint8Array;
  readonly executable: boolean;
  /** It is a link, and `bytes` is its target. */
  readonly link?: true;
}

export type Opened =
  | { readonly kind: "file"; readonly name: string; readonly bytes: Uint8Array }
  | {
    readonly kind: "folder";
    readonly name: string;
    readonly files: readonly TreeFile[];
    readonly skipped: readonly LeftOut[];
    /** What is left out by choice, where `skipped` is what cannot be carried. */
    readonly ignored?: readonly LeftOut[];
    readonly warnings?: readonly string[];
  };

/** Where an agent's paths lead. */
export interface Files {
  /** Whether the mission is written in JSON, so that lines to add to it are too. */
  readonly isJson?: boolean;
  /** What the reading of the mission file itself gave cause to say. */
  readonly warnings?: readonly string[];
  /** Throws a `GuildError` whose message says what is wrong and whose `next` is the cure. */
  open(path: string, exclude?: readonly string[]): Promise<Opened>;
  /** What a site serves as its declaration. The hall has no such means: it never calls a site. */
  declaration?(site: string): Promise<unknown>;
  /** A file of an earlier mission, where there is a hall to ask. */
  earlier?(mission: string, digest: string): Promise<Uint8Array>;
}

/** For an agent that has no disk. */
export const NO_FILES: Files = {
  open: () =>
    Promise.reject(
      new GuildError("invalid_input", "A path cannot be read here.", {
        next: "Give the file as { name, text } or { name, base64 }.",
      }),
    ),
};

/** A schema's check of base64 lets through a last character that no encoder writes. */
export function fromBase64(text: string, where: string): Uint8Array {
  try {
    return base64.decode(text);
  } catch {
    const message = "is not base64 as an encoder writes it; encode the file again";
    throw invalid("The input", [{ where, message }]);
  }
}

/** What a path, or a file given in place, holds. */
export async function openSource(
  source: FileSource & { exclude?: string[] } | string,
  files: Files,
): Promise<Opened & { public: PublicKinds }> {
  if (typeof source === "string") return { ...await files.open(source), public: [] };
  const declared = source.public ?? [];
  if ("path" in source) {
    const opened = await files.open(source.path, source.exclude);
    return { ...opened, name: source.name ?? opened.name, public: declared };
  }
  if ("digest" in source) {
    if (!files.earlier) {
      throw new GuildError("invalid_input", "An earlier mission's file cannot be read here.", {
        next: "Give its path or its content.",
      });
    }
    return {
      kind: "file",
      name: source.name,
      bytes: await files.earlier(source.mission, source.digest),
      public: declared,
    };
  }
  const bytes = "text" in source ? utf8(source.text) : fromBase64(source.base64, "base64");
  return { kind: "file", name: source.name, bytes, public: declared };
}
