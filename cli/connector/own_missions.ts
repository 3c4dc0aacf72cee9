import type { Agent } from "../../client/agent.ts";
import { Moves } from "../../client/moves.ts";
import type { OwnRunner, Running } from "../../client/tools/context.ts";
import { backoffMs, pause } from "../../client/transport/pause.ts";
import { isRefusal } from "../../protocol/errors.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { hasRuleToRun } from "../commands/runner_flags.ts";
import { confinementOf, type SandboxFlags } from "../commands/sandbox_flags.ts";
import { type DiskTools, isDue } from "./local_tools.ts";

const LOOK_AGAIN_MS = 200;

interface Adopted {
  heldUp: AbortController;
  /** By submission. One that is held up is tried again only when the model asks. */
  readonly tried: Map<string, "begun" | "held up">;
}

/**
 * Runs the `command` and `tests` rules of the agent's own missions as they fall due, until `stop`.
 * It takes only those that it is told of, since another's flags may be meant for the rest, and it
 * signs no pact: that stays the model's to read.
 */
export class OwnMissions implements OwnRunner {
  readonly #adopted = new Map<string, Adopted>();
  #woken: AbortController | undefined;

  constructor(
    private readonly disk: DiskTools,
    private readonly flags: SandboxFlags,
    private readonly stop: AbortSignal,
  ) {}

  async adopt(agent: Agent, id: string): Promise<Running | undefined> {
    const { mission } = await agent.mirror(id);
    const { terms, requester, roles } = mission;
    if (requester.agent !== agent.id || !hasRuleToRun(terms, agent.id, agent.id)) return undefined;
    // The process of `hire` is the runner of what it posts.
    if (terms.batch?.base !== undefined) return undefined;
    const adopted = this.#adopted.get(id) ?? { heldUp: new AbortController(), tried: new Map() };
    this.#adopted.set(id, adopted);
    const isHeldUp = roles.some(({ submission, state }) =>
      state.status === "checking" && adopted.tried.get(submission!.id) === "held up"
    );
    if (adopted.heldUp.signal.aborted && !isHeldUp) adopted.heldUp = new AbortController();
    if (this.#woken) this.#woken.abort();
    else void this.#serve(agent);
    return { heldUp: adopted.heldUp.signal };
  }

  async warning(): Promise<string | undefined> {
    try {
      const { sandbox } = await confinementOf(this.flags);
      if (sandbox.kind !== "none") return undefined;
      return "The connector has --no-sandbox, so a helper's code runs with your user's files.";
    } catch (error) {
      if (!isRefusal(error, "no_sandbox", "invalid_input")) throw error;
      return `Nothing can be run here, so delivered work will wait unchecked: ${error.message}. ` +
        `Tell your user: ${error.next}`;
    }
  }

  async #serve(agent: Agent): Promise<void> {
    for (let unless = "", failures = 0; !this.stop.aborted;) {
      if (this.#woken?.signal.aborted) unless = "";
      this.#woken = new AbortController();
      const until = AbortSignal.any([this.stop, this.#woken.signal]);
      try {
        const query = { agent: agent.id, from: agent.id, timeoutMs: LIMITS.longestPollMs, unless };
        const { duties, state } = await agent.hall.query("agent.wait", query, until);
        [unless, failures] = [state, 0];
        for (const { mission, action, role } of duties) {
          const adopted = action === "run" && this.#adopted.get(mission);
          if (!adopted) continue;
          const moves = await Moves.in(agent, mission);
          if (isDue(moves, role!)) this.#begin(moves, role!, adopted);
          else unless = "";
        }
        // The hall's list and a mission's chain were read at different moments, so look again.
        if (unless === "") await pause(LOOK_AGAIN_MS, until);
      } catch {
        unless = "";
        // The hall is away, which the model's own calls tell it.
        await pause(backoffMs(failures++, 1000, 30_000), until);
      }
    }
  }

  #begin(moves: Moves, role: string, adopted: Adopted): void {
    const { submission } = moves.mirror.mission.roles.find(({ terms }) => terms.name === role)!;
    if (!submission || adopted.tried.has(submission.id)) return;
    adopted.tried.set(submission.id, "begun");
    this.disk.runUnasked(moves, role).catch(() => {
      adopted.tried.set(submission.id, "held up");
      adopted.heldUp.abort();
    });
  }
}
