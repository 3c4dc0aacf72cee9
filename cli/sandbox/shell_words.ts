/** A word of a command as the shell would read it, and where it is written. */
export interface Word {
  readonly text: string;
  readonly start: number;
  readonly end: number;
}

const PLAIN_WORD =
  /[ \t]*((?:[^\s'"\\$`|&;<>(){}*?[\]#!]|'[^']*'|"[^"\\$`]*")+)(?=[ \t]+(?![ \t(])|[\n|&;]|$)/gy;

/**
 * The program that a command starts with and its arguments, as far as they can be known without
 * running anything: up to the first operator, redirection or expansion.
 */
export function leadingWords(command: string): Word[] {
  const words = [...command.trimEnd().matchAll(PLAIN_WORD)].map((match) => {
    const [written, end] = [match[1]!, match.index + match[0].length];
    return {
      text: written.replace(/'([^']*)'|"([^"]*)"/g, "$1$2"),
      start: end - written.length,
      end,
    };
  });
  const program = words.findIndex(({ start }) => !/^[A-Za-z_]\w*=/.test(command.slice(start)));
  // A PATH of its own decides what the program's name means.
  const hasPath = words.slice(0, program).some(({ text }) => text.startsWith("PATH="));
  return program < 0 || hasPath ? [] : words.slice(program);
}
