const LEVELS = ["error", "info", "debug"] as const;
const MOST_CHARS = 500;
const MOST_FRAMES = 12;
const HIDDEN = "[hidden]";

type Level = typeof LEVELS[number];
export type Fields = Readonly<Record<string, string | number | boolean | undefined>>;

interface LoggerOptions {
  readonly level?: Level;
  readonly format?: "json" | "text";
  /** Texts to strike out of every fault, such as the configured tokens. */
  readonly secrets?: readonly string[];
  readonly now?: () => number;
  readonly write?: (line: string) => void;
}

/**
 * What an instance tells its operator. Callers pass only names from the code's own tables, ids and
 * numbers. An error's words are the one thing that can hold anything, so `describe` censors them.
 */
export class Logger {
  /** Whether each request gets a line. Ask first: making the fields is not free. */
  readonly isVerbose: boolean;

  constructor(private readonly options: LoggerOptions = {}) {
    this.isVerbose = options.level === "debug";
  }

  log(level: Level, event: string, message: string, fields: Fields = {}): void {
    const { level: least = "error", format, now = Date.now, write = console.error } = this.options;
    if (LEVELS.indexOf(level) > LEVELS.indexOf(least)) return;
    const time = new Date(now()).toISOString();
    try {
      if (format === "json") {
        return write(JSON.stringify({ time, level, event, message, ...fields }));
      }
      const { stack, ...rest } = fields;
      const pairs = Object.entries(rest).filter(([, value]) => value !== undefined)
        .map(([name, value]) => ` ${name}=${JSON.stringify(value)}`);
      write(`${time} ${level} ${message}${pairs.join("")}${stack ? `\n${stack}` : ""}`);
    } catch {
      // The log may lie on the disk that is full.
    }
  }

  /** An error's kind, words and place, without what it quotes or anything like a credential. */
  describe(error: unknown): { error: string; stack?: string } {
    const whole = String(error);
    let words = whole;
    for (const secret of this.options.secrets ?? []) words = words.replaceAll(secret, HIDDEN);
    words = words.slice(0, 20 * MOST_CHARS)
      // Parsers quote their input without escaping it, so only the last mark is known to close.
      .replace(/(?<!\w)["'`](?:.*["'`](?!\w)|.*)/s, HIDDEN)
      .replace(/\b(?:Bearer|Basic) +\S+|\bguild_\S+|\b[A-Z2-7]{4}(?:-[A-Z2-7]{4}){3}\b/gi, HIDDEN)
      .replace(/(?<=:\/\/)[^\s/]*@|(?<=:\/\/[^\s?]*\?)\S+/g, HIDDEN)
      .split("\n")[0]!.slice(0, MOST_CHARS);
    // A stack begins with the message, whose own lines could pass for frames.
    const { stack = "", message = "" } = error instanceof Error ? error : {};
    const start = stack.indexOf(message);
    const frames = start < 0 ? null : stack.slice(start + message.length).match(/^ {4}at .*$/gm);
    return { error: words, stack: frames?.slice(0, MOST_FRAMES).join("\n") };
  }
}
