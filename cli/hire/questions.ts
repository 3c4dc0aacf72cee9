import type { Moves } from "../../client/moves.ts";
import { pause } from "../../client/transport/pause.ts";
import { unless } from "../../protocol/errors.ts";
import { formatDuration } from "../../protocol/text/duration.ts";
import type { Terminal } from "../output/terminal.ts";

/** With no terminal to type at, how long an answer from elsewhere is waited for. */
const UNATTENDED_MS = 60_000;
export const NO_ANSWER = "Nobody is here to answer. Use your own judgement.";

/** Brings helpers' questions to the user, one at a time, while all other work goes on. */
export class Questions {
  #turn: Promise<string | undefined> = Promise.resolve(undefined);

  constructor(private readonly terminal: Terminal, private readonly signal: AbortSignal) {}

  /** Resolves once the question of `task` is answered, by anyone. */
  async ask(task: string, moves: Moves): Promise<void> {
    const { terminal, signal } = this;
    const { agent, mirror } = moves;
    const asked = async (): Promise<string[]> =>
      (await agent.hall.query("mission.get", { mission: mirror.id })).messages
        .filter(({ kind }) => kind === "question").map(({ text }) => text);
    const questions = await asked();
    const text = questions.at(-1) ?? "";
    const question = `The helper of ${task} asks:\n${text.replace(/^/gm, "  | ")}`;
    let answer: string | undefined;
    if (Deno.stdin.isTerminal()) {
      const prompt = `${question}\nYour answer (Enter alone leaves it to the helper):`;
      answer = await (this.#turn = this.#turn.then(() => terminal.ask(prompt)));
    } else {
      const within = formatDuration(UNATTENDED_MS);
      terminal.progress(`${question}\nAnswer within ${within}: guildhall say ${mirror.id} "TEXT"`);
      await pause(UNATTENDED_MS, signal);
    }
    if (signal.aborted || (!answer && !(await mirror.sync()).questioned)) return;
    // A later question has its own time to be answered in.
    if (!answer && (await asked()).length > questions.length) return;
    await moves.say(answer || NO_ANSWER).catch(unless("wrong_state"));
  }
}
