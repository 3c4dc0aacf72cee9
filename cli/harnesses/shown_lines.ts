// How a harness's doings read in a log, whichever harness it is.
const RESULT_LINES = 20;

/** A tool's call: a shell's command as it is, and any other by its name and arguments. */
export function callLines(name: string, input: unknown): string[] {
  const { command } = (input ?? {}) as { command?: unknown };
  return [typeof command === "string" ? `$ ${command}` : `${name} ${JSON.stringify(input ?? {})}`];
}

/** The start and the end of what a tool gave, which is text or a list of blocks of text. */
export function resultLines(content: unknown): string[] {
  const text = [content ?? []].flat()
    .map((block) => typeof block === "string" ? block : (block as { text?: unknown }).text ?? "")
    .join("\n").trimEnd();
  const lines = text === "" ? [] : text.split("\n");
  const over = lines.length - RESULT_LINES;
  // A key whose first line was cut out would not be known for one.
  if (over > 1 && !text.includes("PRIVATE KEY")) {
    lines.splice(RESULT_LINES / 2, over, `(${over} more lines)`);
  }
  return lines.map((line) => `  ${line}`);
}
