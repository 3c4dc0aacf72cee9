import { GuildError } from "../errors.ts";

/** The first thing that does not hold. */
export interface Flaw {
  /** One of the audit's own, or the code with which a hall should have refused a command. */
  readonly code: string;
  readonly where: string;
  readonly message: string;
}

export function verdictOn({ code }: Flaw): "fail" | "unsupported" {
  return code === "unsupported_version" ? "unsupported" : "fail";
}

/** How an audit stops. It never leaves `audit`. */
export class Flawed extends Error {
  readonly flaw: Flaw;

  constructor(code: string, where: string, message: string) {
    super(message);
    this.flaw = { code, where, message };
  }
}

/** Runs `step`, and turns its refusal into a flaw at `where`. */
export async function at<T>(where: string, step: () => T | Promise<T>): Promise<T> {
  try {
    return await step();
  } catch (error) {
    if (!(error instanceof GuildError)) throw error;
    const detail = error.problems?.[0];
    throw new Flawed(
      error.code,
      where,
      detail ? `${error.message} ${detail.where}: ${detail.message}` : error.message,
    );
  }
}
