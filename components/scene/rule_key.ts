export function ruleKey({ output, index }: { output: string; index: number }): string {
  return `${index} ${output}`;
}
