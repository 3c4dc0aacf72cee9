import { LIMITS } from "../../protocol/limits.ts";
import type { BodyOf } from "../../protocol/mission/command.ts";
import { missionIdOf } from "../../protocol/mission/names.ts";
import { SiteCall } from "../../protocol/settlement/call.ts";
import { type Declaration, toolOf } from "../../protocol/settlement/declaration.ts";
import { type Effect, type Move, Statement } from "../../protocol/settlement/statement.ts";
import { formatDuration } from "../../protocol/text/duration.ts";
import { digestOfJson } from "../../protocol/trust/digest.ts";
import type { Signer } from "../../protocol/trust/keys.ts";
import { sign, verify } from "../../protocol/trust/signing.ts";
import { pause } from "../transport/pause.ts";
import { refusalIn } from "./coordinator.ts";
import { callSite } from "./mcp_sites.ts";

/** The longest hold that a trial waits out. */
const PATIENCE_MS = 30_000;

/** One thing that must hold of a site. `run` throws to say why it does not. */
export type ConformanceCheck =
  | { readonly check: string; run(): Promise<unknown> }
  | { readonly check: string; readonly skipped: string };

export interface Trial {
  /** It signs as both requester and hall. */
  readonly signer: Signer;
  /** Each action's arguments. Default: none. */
  readonly inputs: ReadonlyMap<string, Record<string, unknown>>;
}

/** The behaviour that each action's declaration promises. Running these has real effects. */
export function trialsOf(site: Declaration["payload"], trial: Trial): ConformanceCheck[] {
  return Object.entries(site.actions).flatMap(([name, action]): ConformanceCheck[] => {
    const [begin, begun] = action.kind === "reservable"
      ? ["reserve", "held"] as const
      : ["execute", "done"] as const;
    const check = (claim: string, run: (step: TrialStep) => Promise<void>): ConformanceCheck => (
      { check: `${name}: ${claim}`, run: () => run(new TrialStep(site, name, trial)) }
    );
    const beginTwice = async (step: TrialStep): Promise<void> => {
      const call = await step.call(begin);
      await step.expect(call, begun);
      await step.expect(call, begun);
      await step.walk(["status", begun]);
    };
    const always = [
      check("it refuses a call that is not signed, or not journalled", async (step) => {
        const { intent, acknowledgement, ...rest } = await step.call(begin);
        const unsigned = { ...intent, signature: acknowledgement.signature };
        const unjournalled = { ...acknowledgement, signature: intent.signature };
        await step.expectRefusal({ ...rest, intent: unsigned, acknowledgement });
        await step.expectRefusal({ ...rest, intent, acknowledgement: unjournalled });
        await step.walk(["status", "nothing"]);
      }),
      check(
        "once it has signed that it did nothing, it refuses the step for good",
        (step) => step.walk(["status", "nothing"], [begin, "nothing"]),
      ),
    ];
    if (action.kind === "irreversible") {
      return [...always, check("it executes, and a repeated call changes nothing", beginTwice)];
    }
    if (action.kind === "compensable") {
      return [
        ...always,
        check("it executes, and compensates for good", async (step) => {
          await beginTwice(step);
          await step.walk(["compensate", "compensated"], ["execute", "compensated"]);
        }),
      ];
    }
    const expiry = check("it refuses to confirm a hold that has lapsed", async (step) => {
      await step.walk(["reserve", "held"]);
      await pause(action.lifetimeMs + 100);
      await step.walk(["confirm", "expired"]);
    });
    const skipped = `declare a lifetime of at most ${formatDuration(PATIENCE_MS)} to try it`;
    return [
      ...always,
      check("it holds, and cancels for good", async (step) => {
        await beginTwice(step);
        await step.walk(["cancel", "cancelled"], ["confirm", "cancelled"]);
      }),
      action.lifetimeMs <= PATIENCE_MS ? expiry : { check: expiry.check, skipped },
      check(
        "it holds, and confirms for good",
        (step) => step.walk(["reserve", "held"], ["confirm", "confirmed"], ["cancel", "confirmed"]),
      ),
    ];
  });
}

/** One step of a mission that no hall holds. */
class TrialStep {
  readonly #id = crypto.randomUUID();
  #seq = 0;

  constructor(
    private readonly site: Declaration["payload"],
    private readonly action: string,
    private readonly trial: Trial,
  ) {}

  async call(move: Move): Promise<SiteCall> {
    const { site: { key }, action, trial: { signer, inputs } } = this;
    const input = inputs.get(action) ?? {};
    const about = { hall: signer.id, mission: missionIdOf(signer.id, this.#id) };
    const [plan, seq] = [digestOfJson(about), ++this.#seq];
    const step = { coordinator: "check", plan, step: "check", key, action, move };
    const intent = await sign(signer, "command", {
      ...about,
      signer: signer.id,
      id: `check-${seq}`,
      seen: null,
      via: "mcp",
      body: { type: "intend", ...step, input: digestOfJson(input) },
    });
    const command = digestOfJson(intent.payload);
    const journalled = { ...about, seq, event: command, command, at: Date.now() };
    const acknowledgement = await sign(signer, "acknowledgement", journalled);
    const begins = move === "reserve" || move === "execute";
    return SiteCall.parse({ intent, acknowledgement, ...begins && { input } });
  }

  async walk(...turns: [Move, Effect][]): Promise<void> {
    for (const [move, effect] of turns) await this.expect(await this.call(move), effect);
  }

  async expect(call: SiteCall, effect: Effect): Promise<void> {
    const { move, plan, step } = bodyOf(call);
    const answer = await this.#send(call);
    const statement = Statement.safeParse(answer).data;
    if (!statement) throw new Error(`"${move}" gave no statement: ${refusalIn(answer)}`);
    const { effect: stated, ...about } = statement.payload;
    const isAbout = about.plan === plan && about.step === step &&
      about.intent === call.acknowledgement.payload.command;
    if (!isAbout || !await verify(this.site.key, "statement", statement)) {
      throw new Error(`"${move}" gave a statement that is not its key's, about this call`);
    }
    if (stated === effect) return;
    const hint = stated === "nothing"
      ? `; it may want other arguments, or not admit ${this.trial.signer.id}`
      : "";
    throw new Error(`after "${move}" it signed "${stated}", not "${effect}"${hint}`);
  }

  async expectRefusal(call: SiteCall): Promise<void> {
    // A refusal may come in any form. The status that is asked next shows that the site is there.
    const answer = await this.#send(call).catch(() => undefined);
    if (Statement.safeParse(answer).success) throw new Error("it answered a false signature");
  }

  #send(call: SiteCall): Promise<unknown> {
    const tool = toolOf(this.site.actions[this.action]!, bodyOf(call).move)!;
    const signal = AbortSignal.timeout(LIMITS.siteCallMs);
    return callSite(this.site, tool, call, signal);
  }
}

function bodyOf({ intent }: SiteCall): BodyOf<"intend"> {
  return intent.payload.body as BodyOf<"intend">;
}
