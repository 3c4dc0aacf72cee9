export function table(head, rows) {
  return [head, head.map(() => "---"), ...rows].map((cells) =>
    `| ${cells.map((cell) => String(cell).replaceAll("|", "\\|")).join(" | ")} |`
  ).join("\n");
}

export function code(text) {
  return `\`${text}\``;
}
