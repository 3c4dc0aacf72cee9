import { GuildError } from "../errors.ts";
import type { Body } from "./command.ts";
import { parseListing } from "./listing.ts";
import type { FileRef, PublicKinds } from "./names.ts";

/** Gives a mission's file, or `undefined` if it is sealed or gone. */
export type ReadFile = (file: FileRef) => Promise<Uint8Array | undefined>;

/** The bytes of a file that the work cannot go on without. */
export async function mustRead(read: ReadFile, file: FileRef, name: string): Promise<Uint8Array> {
  const bytes = await read(file);
  if (bytes) return bytes;
  throw missingFile(name, file);
}

export function missingFile(name: string, file: FileRef): GuildError {
  return new GuildError("missing_file", `The content of ${name} is not there.`, {
    where: file.digest,
    next: "If the file is yours, upload it to this mission, then send the command again.",
  });
}

/** A file that a command brings into its mission. */
export interface NamedFile {
  /** What a person would call it. */
  readonly name: string;
  /** What a waiver's glob is matched against: its path inside its input, or its name. */
  readonly path?: string;
  readonly file: FileRef;
  /** `note` and `reasons` travel with their command; the others are uploaded before it. */
  readonly use: "posting" | "input" | "listing" | "sealed" | "output" | "note" | "reasons";
  readonly public: PublicKinds;
  /** For a listing: it may hold links. */
  readonly links?: true;
}

/** The files that `body` names itself. A folder's listing names more. */
export function filesOfCommand(body: Body): NamedFile[] {
  const own = (use: NamedFile["use"], name: string, file?: FileRef): NamedFile[] =>
    file ? [{ name, file, use, public: [] }] : [];
  switch (body.type) {
    case "post": {
      const { posting, inputs, sealed } = body.terms;
      return [
        ...own("posting", "the mission's text", posting),
        ...inputs.flatMap((input): NamedFile[] => {
          if (input.kind === "git") return [];
          const shared = { name: input.name, public: input.public };
          return input.kind === "file"
            ? [{ ...shared, path: input.name, file: input.file, use: "input" }]
            : [{
              ...shared,
              file: input.listing,
              use: "listing",
              ...input.links && { links: true },
            }];
        }),
        ...sealed.map((sample): NamedFile => ({ ...sample, path: sample.name, use: "sealed" })),
      ];
    }
    case "submit":
      return body.outputs.map((output) => ({ ...output, path: output.name, use: "output" }));
    case "verdict":
      return own("reasons", "the reasons", body.reasons);
    case "say":
    case "release":
    case "cancel":
      return own("note", "the message", body.text);
    default:
      return [];
  }
}

/** Those files, and the ones in their folders, as far as `read` has the listings. */
export async function allFilesOfCommand(body: Body, read: ReadFile): Promise<NamedFile[]> {
  const files = filesOfCommand(body);
  for (const folder of files.filter(({ use }) => use === "listing")) {
    const bytes = await read(folder.file);
    const listing = bytes ? parseListing(bytes, folder.name, folder.links) : [];
    for (const { path, digest, size } of listing) {
      const name = `${folder.name}/${path}`;
      files.push({ name, path, file: { digest, size }, use: "input", public: folder.public });
    }
  }
  return files;
}
