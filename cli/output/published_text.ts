import { leftOutLines } from "../../client/hire/left_out.ts";
import type { Prepared } from "../../client/hire/prepare.ts";
import { waiverLines } from "../../protocol/safety/waivers.ts";

/** What a mission's folders make public, what they leave out, and what deserves a second look. */
export function publishedLines({ posting, published, warnings }: Prepared): string[] {
  return [
    ...published.flatMap(({ name, files, bytes, ignored = [] }) => [
      `The folder ${name}/ goes to the hall with the mission: ${files} file(s), ${bytes} bytes.`,
      ...leftOutLines(name, ignored),
    ]),
    ...waiverLines(posting),
    ...warnings,
  ];
}
