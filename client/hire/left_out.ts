import { groupBy } from "../../protocol/group_by.ts";
/** A file that does not go with its folder, or a whole folder, whose path ends in "/". */
export interface LeftOut {
  readonly path: string;
  /** A clause that can follow the path: "it is ignored". */
  readonly why: string;
}

const MOST_GROUPS = 12;

/** One line for each reason, in which paths of one name or one ending are counted together. */
export function leftOutLines(folder: string, entries: readonly LeftOut[]): string[] {
  return [...groupBy(entries, ({ why }) => why)].map(([why, some]) => {
    const paths = some.map(({ path }) => path);
    if (paths.length === 1) return `${folder}/${paths[0]} is left out: ${why}.`;
    const groups = paths.length <= MOST_GROUPS
      ? paths.map((path) => [path, [path]] as const)
      : [...groupBy(paths, patternOf)];
    const named = groups.slice(0, MOST_GROUPS)
      .map(([pattern, like]) => like.length === 1 ? like[0] : `${pattern} (${like.length})`);
    const rest = groups.slice(MOST_GROUPS).reduce((sum, [, like]) => sum + like.length, 0);
    const more = rest > 0 ? ` and ${rest} more, which check --json lists` : "";
    return `Left out of ${folder}/, each as ${why}: ${named.join(", ")}${more}.`;
  });
}

/** `__pycache__/` for a folder, `*.log` for a file with an ending, and else its name. */
function patternOf(path: string): string {
  const name = /[^/]*\/?$/.exec(path)![0];
  return name.endsWith("/") ? name : name.replace(/^.+(?=\.[^.]+$)/s, "*");
}
