import { GuildError } from "../../protocol/errors.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { heldRole, wrongStatus } from "../../protocol/mission/commands/kind.ts";
import type { MissionId } from "../../protocol/mission/names.ts";
import type { SignOfLife } from "../../protocol/mission/sign_of_life.ts";
import { holderOf } from "../../protocol/mission/state.ts";
import type { Outages } from "../admin/outages.ts";
import { isNoNewer } from "../agents/registry.ts";
import type { Context } from "../context.ts";
import { endsAt } from "../runtime/chains.ts";
import { unchanged } from "../runtime/store.ts";
import { type Timer, timer } from "../runtime/timers.ts";
import type { Missions } from "./missions.ts";

function signKey(mission: MissionId, role: string, tenure: number): Deno.KvKey {
  return ["alive", mission, role, tenure];
}

interface LastSign {
  /** By the holder's clock. It tells a new sign from one that is sent again. */
  readonly signedAt: number;
  /** By the hall's. */
  readonly heardAt: number;
}

/**
 * Keeps each holder's last sign of life, and takes the role of one that has stopped giving them.
 * A sign's commit checks the chain and a lapse's checks the sign, so whichever instances take the
 * two, a sign that was acknowledged has counted.
 */
export class SignsOfLife {
  readonly #startedAt: number;

  constructor(
    private readonly context: Context,
    private readonly missions: Missions,
    private readonly outages: Outages,
  ) {
    this.#startedAt = context.now();
  }

  /** Takes a sign whose signature and date hold, and says by when the next is due. */
  hear({ mission: id, signer, role: name, tenure, at }: SignOfLife["payload"]): Promise<number> {
    const { store, now } = this.context;
    return store.transact(async () => {
      const { chain: { mission, events: { length } } } = await this.missions.read(id);
      const role = heldRole(mission!, { role: name, tenure }, { agent: signer }, "give a sign");
      if (role.state.status !== "working") throw wrongStatus(role, "give a sign");
      const { aliveMs } = mission!.terms.time;
      if (aliveMs === undefined) {
        throw new GuildError("wrong_state", "The mission asks for no sign of life.", {
          where: `mission ${id}`,
          next: "Carry on without them.",
        });
      }
      const last = await store.get<LastSign>(signKey(id, name, tenure));
      if (last.value && isNoNewer(at, last.value.signedAt, now())) {
        return { checks: [], writes: [], result: last.value.heardAt + aliveMs };
      }
      const value: LastSign = { signedAt: at, heardAt: now() };
      // It outlasts the interval, and the time in which this sign's date could be accepted again.
      const expireInMs = aliveMs + 2 * LIMITS.clockSkewMs;
      return {
        checks: [unchanged(last), endsAt(id, length)],
        writes: [{ key: last.key, value, expireInMs }],
        result: value.heardAt + aliveMs,
      };
    });
  }

  /** A role's timer: it records a lapse, or else moves on to the earliest time when one could be. */
  look({ key, subject }: Timer): Promise<void> {
    const { store, now } = this.context;
    const [id, name] = subject.split(" ") as [MissionId, string];
    return this.missions.run(id, async (actor) => {
      await actor.keepTime();
      const { mission, events } = actor.chain;
      const checks = [endsAt(id, events.length)];
      const role = mission?.roles.find(({ terms }) => terms.name === name);
      if (role?.state.status !== "working") {
        return void await store.commit({ checks, writes: [{ key }] });
      }
      // The time is taken before the outages are read, so that no stall after that counts.
      const at = now();
      const tenure = role.tenures.length;
      const last = await store.get<LastSign>(signKey(id, name, tenure));
      const spoke = events.findLast(({ command }) => command.payload.signer === holderOf(role));
      const heardAt = Math.max(role.state.clock.since, last.value?.heardAt ?? 0, spoke?.at ?? 0);
      // Nobody can reach a hall that is away, and a restart may be too short to count as an outage.
      // So after either, the holder has the whole interval again.
      const outages = (await this.outages.after(heardAt, at)).filter(({ from }) => from <= at);
      const since = Math.max(heardAt, this.#startedAt, ...outages.map(({ to }) => to));
      const due = since + mission!.terms.time.aliveMs!;
      if (due > at) {
        return void await store.commit({ checks, writes: [{ key }, timer(due, "alive", subject)] });
      }
      await actor.commitOwn({ type: "lapse", role: name, tenure, since }, {
        checks: [unchanged(last)],
        writes: [{ key }],
      }, at);
    });
  }
}
