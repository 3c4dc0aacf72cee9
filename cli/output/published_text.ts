import type { Prepared } from "../../client/hire/prepare.ts";

/** What a mission's folders make public, and what in them deserves a second look. */
export function publishedLines({ published, warnings }: Prepared): string[] {
  return [
    ...published.map(({ name, files, bytes }) =>
      `The folder ${name}/ goes to the hall with the mission: ${files} file(s), ${bytes} bytes.`
    ),
    ...warnings,
  ];
}
