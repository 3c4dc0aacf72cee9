import type { Body } from "./command.ts";
import type { FileRef, PublicKinds } from "./names.ts";

/** A file that a command brings into its mission. */
export interface NamedFile {
  /** What a person would call it. */
  readonly name: string;
  readonly file: FileRef;
  /** `note` and `reasons` travel with their command; the others are uploaded before it. */
  readonly use: "posting" | "input" | "listing" | "sealed" | "output" | "note" | "reasons";
  readonly public: PublicKinds;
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
            ? [{ ...shared, file: input.file, use: "input" }]
            : [{ ...shared, file: input.listing, use: "listing" }];
        }),
        ...sealed.flatMap(({ name, file }) => own("sealed", name, file)),
      ];
    }
    case "submit":
      return body.outputs.map((output) => ({ ...output, use: "output" }));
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
