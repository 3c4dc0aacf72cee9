// A patch as the pages draw it. It is plain JSON, so that an island can be given it.

export interface Row {
  readonly kind: "hunk" | "same" | "added" | "removed";
  /** Its line in the patch, which tells it from every other row. */
  readonly at: number;
  /** Its line in the file, before the patch and after it. */
  readonly before?: number;
  readonly after?: number;
  readonly text: string;
  /** It is its file's last line, and has no line end. */
  readonly unended?: boolean;
}

export interface ChangedFile {
  /** The line of its header in the patch. */
  readonly at: number;
  readonly path: string;
  /** What it was renamed or copied from. */
  readonly source?: string;
  /** Which of a series of commits makes this change, from 1. */
  readonly commit?: number;
  readonly notes: readonly string[];
  readonly added: number;
  readonly removed: number;
  readonly rows: readonly Row[];
}

export interface Changes {
  readonly files: readonly ChangedFile[];
  /** What the patch holds besides changes, such as commit messages. */
  readonly prose: string;
}

/** As much of a patch as is drawn at once. */
export interface DiffPart extends Changes {
  /** Of the whole patch. */
  readonly total: { readonly files: number; readonly added: number; readonly removed: number };
}

/** What a file's heading counts as, so that a part of files without rows is bounded too. */
const HEADING_ROWS = 4;

/** Parts of about `mostRows` rows. A file is split only if it is longer than a part. */
export function partsOf({ files, prose }: Changes, mostRows: number): DiffPart[] {
  const total = {
    files: new Set(files.map(({ path }) => path)).size,
    added: files.reduce((sum, { added }) => sum + added, 0),
    removed: files.reduce((sum, { removed }) => sum + removed, 0),
  };
  const parts: ChangedFile[][] = [];
  let room = 0;
  for (const file of files) {
    for (let from = 0; from === 0 || from < file.rows.length; from += mostRows) {
      const rows = file.rows.slice(from, from + mostRows);
      if (rows.length + HEADING_ROWS > room) {
        parts.push([]);
        room = mostRows + HEADING_ROWS;
      }
      room -= rows.length + HEADING_ROWS;
      parts.at(-1)!.push({
        ...file,
        rows,
        notes: from > 0 ? [...file.notes, "continued"] : file.notes,
      });
    }
  }
  return parts.map((files, index) => ({ files, total, prose: index === 0 ? prose : "" }));
}
