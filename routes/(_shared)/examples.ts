import { parseDocument } from "yaml";
import type { MissionDraft } from "../../client/browser/mission_draft.ts";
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

const drafts = new Map<ExampleName, MissionDraft>();

/** An example as the form holds it. It is read once, when first needed. */
export function exampleDraft(name: ExampleName): MissionDraft {
  if (!drafts.has(name)) drafts.set(name, read(name));
  return drafts.get(name)!;
}

function read(name: ExampleName): MissionDraft {
  const folder = new URL(`${name}/`, EXAMPLE_MISSIONS);
  const filesAt = (path: string): MissionDraft["files"] =>
    path.endsWith("/")
      ? [...Deno.readDirSync(new URL(path, folder))]
        .map(({ name, isDirectory }) => path + name + (isDirectory ? "/" : "")).sort().flatMap(
          filesAt,
        )
      : [{ path, content: Deno.readTextFileSync(new URL(path, folder)) }];
  const text = Deno.readTextFileSync(new URL("mission.yaml", folder));
  // An opening comment would be deleted with the title that it stands over.
  const [opening] = /^(#.*\n)*/.exec(text)!;
  const document = parseDocument(text.slice(opening.length));
  const { title, goal, select = "first" } = document.toJS();
  for (const field of ["title", "goal", "select", "presign", "inputs"]) document.delete(field);
  return {
    ...{ title, goal, select, presign: true, contactsPublic: false },
    yaml: opening + document.toString({ lineWidth: 78 }),
    files: EXAMPLES[name].files.flatMap(filesAt),
  };
}
