/** One top-level item of a Markdown list. */
export interface ListItem {
  readonly line: number;
  readonly ticked: boolean;
  /** With the lines that continue it, nested lists included. */
  readonly text: string;
}

export interface TaskList {
  readonly items: readonly ListItem[];
  /** The lines that belong to no item, and are no heading, rule or comment. */
  readonly strayLines: readonly number[];
}

const ITEM = /^( *)((?:[-*+•]|\d{1,9}[.)])(?:\s+|$))(?:\[\s*([xX]?)\s*\](?:\s+|$))?(.*)$/s;
/** What a list has around its lines once it is copied from a terminal. */
// deno-lint-ignore no-control-regex
const COLOUR = /\x1b\[[\d;]*m/g;
const FENCE = /^\s*(`{3,}|~{3,})/;
const HEADING_OR_RULE = /^ {0,3}(?:#{1,6}(?: |$)|([-*_=])(?: *\1){2,} *$)/;

export function hasListItem(text: string): boolean {
  return /^ {0,3}(?:[-*+•]|\d{1,9}[.)])[^\S\r\n]/m.test(text);
}

/** The items of every list in a Markdown text. Code blocks and comments hold none. */
export function readTaskList(text: string): TaskList {
  const items: { line: number; ticked: boolean; indent: number; width: number; lines: string[] }[] =
    [];
  const strayLines: number[] = [];
  let open: (typeof items)[number] | undefined;
  let fence: string | undefined;
  let inComment = false;

  for (const [index, written] of text.split(/\r\n?|\n/).entries()) {
    const line = written.replace(COLOUR, "")
      .replace(/^\s+/, (run) => " ".repeat(run.replaceAll("\t", "    ").length)).trimEnd();
    const indent = line.search(/\S|$/);
    const mark = FENCE.exec(line)?.[1];
    const inFence = fence !== undefined;
    if (!inFence && (inComment || line.startsWith("<!--"))) {
      inComment = !line.includes("-->");
      continue;
    }
    if (mark && (!inFence || mark.startsWith(fence!))) fence = inFence ? undefined : mark;
    const isBreak = !inFence && HEADING_OR_RULE.test(line);
    const item = inFence || isBreak ? null : ITEM.exec(line);
    const isNested = open !== undefined && indent >= open.indent + 2;
    // As in Markdown, text right below an item continues it, even if it is not indented.
    const follows = open?.lines.at(-1) !== "" && !item && !isBreak;
    if (open && (inFence || line === "" || isNested || follows)) {
      open.lines.push(line.slice(Math.min(indent, open.width)));
    } else if (item) {
      const width = indent + item[2]!.length;
      const ticked = item[3]?.toLowerCase() === "x";
      items.push(open = { line: index + 1, ticked, indent, width, lines: [item[4]!] });
    } else if (line !== "") {
      open = undefined;
      if (!isBreak) strayLines.push(index + 1);
    }
  }
  return {
    items: items.map(({ line, ticked, lines }) => ({
      line,
      ticked,
      text: lines.join("\n").trim(),
    })),
    strayLines,
  };
}
