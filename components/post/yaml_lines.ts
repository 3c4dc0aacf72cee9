import { isCollection, isNode, isPair, LineCounter, parseDocument } from "yaml";
import { formatPath } from "../../protocol/parse.ts";

const DEEPEST = 12;

/** The line of each place in a mission file that can be read, by the name that a fault gives it. */
export function linesOf(yaml: string): Map<string, number> {
  const lineCounter = new LineCounter();
  const lines = new Map<string, number>();
  const walk = (node: unknown, path: PropertyKey[]): void => {
    if (!isCollection(node) || path.length > DEEPEST) return;
    node.items.forEach((item, index) => {
      const [key, start, value] = isPair(item)
        ? [String(item.key), item.key, item.value]
        : [index, item, item];
      if (isNode(start) && start.range) {
        lines.set(formatPath([...path, key]), lineCounter.linePos(start.range[0]).line);
      }
      walk(value, [...path, key]);
    });
  };
  walk(parseDocument(yaml, { lineCounter, uniqueKeys: false }).contents, []);
  return lines;
}

/** A field that is missing has no line, so it takes that of what should hold it. */
export function lineOf(where: string, lines: ReadonlyMap<string, number>): number | undefined {
  const stated = /^line (\d+)/.exec(where)?.[1];
  if (stated) return Number(stated);
  return [...lines].findLast(([place]) => isWithin(where, place))?.[1];
}

/** Whether `where` is `place`, or lies inside it. */
export function isWithin(where: string, place: string): boolean {
  return where.startsWith(place) && /^([.[]|$)/.test(where.slice(place.length));
}

export function selectLine(field: HTMLTextAreaElement, line: number): void {
  const lines = field.value.split("\n");
  const end = lines.slice(0, line).join("\n").length;
  field.setSelectionRange(end - (lines[line - 1]?.length ?? 0), end);
  field.scrollTop = field.scrollHeight * (line - 1) / lines.length - field.clientHeight / 3;
}
