import { leftOutLines } from "../../client/hire/left_out.ts";
import type { Prepared } from "../../client/hire/prepare.ts";
import type { HallInfo } from "../../protocol/manifest/operations.ts";
import { waiverLines } from "../../protocol/safety/waivers.ts";
import { describeNeeds } from "../../protocol/versions.ts";

/** What a mission makes public or leaves out, what deserves a second look, and who cannot take it. */
export function publishedLines({ posting, published, warnings, terms }: Prepared): string[] {
  return [
    ...published.flatMap(({ name, files, bytes, ignored = [] }) => [
      `The folder ${name}/ goes to the hall with the mission: ${files} file(s), ${bytes} bytes.`,
      ...leftOutLines(name, ignored),
    ]),
    ...waiverLines(posting),
    ...warnings,
    ...terms.rulesVersion === 1 ? [] : [
      `The mission needs ${describeNeeds(terms)}, so helpers of the first release will not see it.`,
    ],
  ];
}

/** Who can read what is posted to the hall at `url`. */
export function readersOf(info: Pick<HallInfo, "private">, url: string): string {
  return info.private ? "the hall's members" : `anyone who can reach ${url}`;
}
