import type { Attachment, Example } from "../../components/post/draft.ts";
import { MissionEditor } from "../../components/post/mission_editor.ts";
import { EXAMPLE_MISSIONS } from "../../packaging/layout.ts";

/** The example missions that the form offers, each with its label and the files that it names. */
export const EXAMPLES = {
  "clean-table": { label: "Clean a table", files: ["orders.csv"] },
  "sourced-brief": { label: "Write a sourced brief", files: ["sources/"] },
  "label-data": { label: "Label data", files: ["tickets.csv", "sample.csv"] },
  "review-code": { label: "Review code", files: ["shop/"] },
  "translate": { label: "Translate messages", files: ["en.json"] },
  "accessibility": { label: "Audit a page", files: ["page.html"] },
  "stations": { label: "Clean, then report", files: ["stations.csv"] },
  "fix-test": { label: "Fix a test", files: ["slug/"] },
  "upgrade-dependency": { label: "Upgrade a dependency", files: [] },
  "release": { label: "Ship a release", files: [] },
} as const;
export type ExampleName = keyof typeof EXAMPLES;

const CLEAN_BRIEF = "Merge repeated rows, and lose none. Keep each key as it is, and mend values " +
  "without inventing any. Ask if a date or a number could be read in two ways.";

/** Prose that is about an example's own data, as it reads for anybody's. */
const GENERAL: Partial<Record<ExampleName, Example["general"]>> = {
  "clean-table": [
    [["title"], "Clean {file}"],
    [["goal"], "A clean copy of {file}: no repeated rows, ISO dates and decimal points."],
    [["roles", "cleaner", "brief"], CLEAN_BRIEF],
  ],
  "stations": [
    [["title"], "Clean {file}"],
    [["goal"], "A clean copy of {file}, with ISO dates, and a note on what changed."],
    [["roles", "cleaner", "brief"], CLEAN_BRIEF],
  ],
  "label-data": [[["title"], "Label {file}"]],
};

const examples = new Map<ExampleName, Example>();

/** An example as the form gets it. It is read once, when first needed. */
export function exampleOf(name: ExampleName): Example {
  if (!examples.has(name)) examples.set(name, read(name));
  return examples.get(name)!;
}

let pageAudit: string | undefined;

/** The mission file for a page that a visitor pastes, whose contacts are public already. */
export function pageAuditYaml(): string {
  if (pageAudit) return pageAudit;
  const editor = new MissionEditor(exampleOf("accessibility").yaml);
  editor.set(["inputs"], [{ path: "page.html", public: ["email", "phone"] }]);
  return pageAudit = editor.yaml;
}

function read(name: ExampleName): Example {
  const folder = new URL(`${name}/`, EXAMPLE_MISSIONS);
  const filesAt = (path: string): Attachment[] =>
    path.endsWith("/")
      ? [...Deno.readDirSync(new URL(path, folder))]
        .map(({ name, isDirectory }) => path + name + (isDirectory ? "/" : "")).sort().flatMap(
          filesAt,
        )
      : [{ path, content: Deno.readTextFileSync(new URL(path, folder)), example: "offered" }];
  const editor = new MissionEditor(Deno.readTextFileSync(new URL("mission.yaml", folder)));
  // A person may not come back in time to sign.
  editor.set(["presign"], true);
  const files = EXAMPLES[name].files.flatMap(filesAt);
  return { name, yaml: editor.yaml, files, general: GENERAL[name] ?? [] };
}
