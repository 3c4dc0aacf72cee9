import { leftOutLines } from "../../client/hire/left_out.ts";
import type { Prepared } from "../../client/hire/prepare.ts";

/** What a mission's folders make public, what they leave out, and what deserves a second look. */
export function publishedLines({ published, warnings }: Prepared): string[] {
  return [
    ...published.flatMap(({ name, files, bytes, ignored = [] }) => [
      `The folder ${name}/ goes to the hall with the mission: ${files} file(s), ${bytes} bytes.`,
      ...leftOutLines(name, ignored),
    ]),
    ...warnings,
  ];
}
