import { closest } from "../../text/suggest.ts";
import { quoted } from "../reasons.ts";
import { APPLICATORS } from "./applicators.ts";
import { ASSERTIONS } from "./assertions.ts";
import { type Keyword, mustBe, schemaMapOf, stringOf } from "./keyword.ts";

const DIALECT = "https://json-schema.org/draft/2020-12/schema";

const note: Keyword = () => undefined;
// An object here is most often a property called "title" that has slipped out of `properties`.
const text: Keyword = (site) => void stringOf(site);
const definitions: Keyword = (site) => void schemaMapOf(site);

/** Every keyword that is understood, in the order in which they run. */
export const KEYWORDS: ReadonlyMap<string, Keyword> = new Map(Object.entries<Keyword>({
  $schema(site) {
    if (stringOf(site).replace(/^http:/, "https:").replace(/#$/, "") === DIALECT) return undefined;
    return site.refuse(
      `$schema ${quoted(stringOf(site))} is not supported; remove it, or write "${DIALECT}"`,
    );
  },
  $id: (site) =>
    /#./.test(stringOf(site)) ? site.refuse("$id takes no fragment; use $anchor") : undefined,
  $anchor: (site) =>
    /^[A-Za-z_][\w.-]*$/.test(stringOf(site)) ? undefined : mustBe(site, 'a name such as "row"'),
  $defs: definitions,
  definitions,
  $comment: text,
  title: text,
  description: text,
  default: note,
  examples: note,
  deprecated: note,
  readOnly: note,
  writeOnly: note,
  ...ASSERTIONS,
  ...APPLICATORS,
}));

const UNSUPPORTED: ReadonlyMap<string, string> = new Map(Object.entries({
  $dynamicRef: "use $ref",
  $dynamicAnchor: "use $anchor",
  $recursiveRef: "use $ref",
  $recursiveAnchor: "use $anchor",
  $vocabulary: "remove it",
  contentEncoding: "write a pattern in its place",
  contentMediaType: "remove it, since the text inside a string is not parsed",
  contentSchema: "remove it, since the text inside a string is not parsed",
  additionalItems: "use prefixItems and items",
  dependencies: "use dependentRequired or dependentSchemas",
  id: "use $id, or move it under properties",
  nullable: 'add "null" to type',
}));

/** Why a keyword outside `KEYWORDS` is refused. To ignore it would pass what it was meant to stop. */
export function unknownKeyword(name: string): string {
  const cure = UNSUPPORTED.get(name);
  if (cure !== undefined) return `the keyword ${name} is not supported; ${cure}`;
  const near = closest(name, KEYWORDS.keys());
  return `unknown keyword ${quoted(name)}; ` +
    (near === undefined
      ? 'put a member\'s schema under "properties", and start a note\'s name with "x-"'
      : `did you mean ${quoted(near)}?`);
}
