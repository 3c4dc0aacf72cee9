import assert from "node:assert/strict";
import { JOBS } from "../../actors/checker/jobs.ts";
import { HallInstance } from "../../actors/hall.ts";
import { Logger } from "../../actors/runtime/logger.ts";
import { GuildError } from "../../protocol/errors.ts";
import { hall } from "../support/story.ts";
import { MOST_SKEW_MS } from "./clock_jumps.ts";
import { Injected } from "./world.ts";

const TRIES = 4;
/** Every agent's, so that what some guests do brings the others into doubt. It is only a label. */
const ADDRESS = "127.0.0.1";
const UNSURE = ["busy", "internal"];
/** An agent that signs only what it has seen gets these from no sound hall with fresh state. */
const UNDESERVED = ["unknown_ancestor", "id_reused", "overdue", "not_found", "bad_signature"];

/** Two instances of one hall, and the network between them and the agents. It is a `Hall`. */
export class Cluster {
  /** Every acknowledgement that an instance gave, whether or not it arrived. */
  acknowledgements = [];
  processes = [];
  #started = 0;
  #underWay = new Set();

  constructor(world, storage) {
    this.world = world;
    this.storage = storage;
  }

  /**
   * Starts a process in one of the two places, with a clock that is up to 3 s off. Without its
   * `background` it has no heartbeat, and fires timers only when it is told to.
   */
  async start(place, background = true) {
    const { world } = this;
    const skewMs = world.dice.pick([0, 200, 1000, MOST_SKEW_MS]) * world.dice.pick([-1, 1]);
    const process = { name: `hall${++this.#started}`, isDead: false, ...Promise.withResolvers() };
    Object.assign(process, { jumpMs: 0, jumpsLogged: 0 });
    process.instance = await HallInstance.open({
      kv: this.storage.handle(process),
      signer: hall.signer,
      background,
      heartbeat: background,
      now: () => world.now + skewMs + world.dateAheadMs + process.jumpMs,
      monotonic: () => world.now,
      logger: new Logger({ write: (line) => process.jumpsLogged += Number(/jumped/.test(line)) }),
      checker: this.#checker(),
      report(error) {
        if (!isInjected(error)) world.fail(error);
      },
    }).catch((error) => assert.ok(isInjected(error), error));
    if (!process.instance) return await this.start(place, background);
    this.processes[place] = process;
    return process.instance;
  }

  kill(place) {
    const process = this.processes[place];
    process.isDead = true;
    process.resolve();
  }

  /** Stops a process as a signal would: it finishes what it has begun. */
  stop(place) {
    return this.processes[place].instance.close();
  }

  /** Waits for every call, and then for every commit that was given up for lost. */
  async drain() {
    while (this.#underWay.size > 0) await Promise.allSettled(this.#underWay);
    await this.world.sleep(5000);
  }

  query(name, input) {
    return this.#call(
      name,
      (door) => name === "mission.events" ? this.#events(door, input) : door.query(name, input),
    );
  }

  async revoke(agent, bearer) {
    await this.#call("owner.revoke", (door) => door.manage("owner.revoke", { agent }), { bearer });
    this.storage.revoked.add(agent);
  }

  file(mission, digest) {
    return this.#call("file", (door) => door.file(mission, digest));
  }

  send(name, input) {
    const { world } = this;
    const deliver = name === "mission.send"
      ? (door) => this.#command(door, input)
      : (door) => door.send(name, input);
    if (world.strikes("duplicate", 0.15)) {
      const copy = world.sleep(world.dice.pick([0, 0, 100, 4000]))
        .then(() => this.#call(name, deliver, { tries: 1 }));
      world.spawn(attempt(() => this.#tracked(copy)));
    }
    return this.#call(name, deliver);
  }

  async #events(door, input) {
    const durable = this.storage.chains.get(input.mission)?.length ?? 0;
    const stale = () => this.world.fail(new Error("a read missed an event that was durable"));
    const page = await door.query("mission.events", input).catch((error) => {
      if (error.code === "not_found" && durable > 0) stale();
      throw error;
    });
    if (!page.more && input.from + page.events.length < durable) stale();
    return page;
  }

  async #command(door, input) {
    const hadLanded = this.storage.landed.has(input.command.signature);
    try {
      const answer = await door.send("mission.send", input);
      const { landed } = this.storage;
      assert.ok(landed.has(input.command.signature), "a command was acknowledged, and not stored");
      this.acknowledgements.push(answer.acknowledgement);
      if (hadLanded) this.world.reach.note("first answer given again");
      return answer;
    } catch (error) {
      if (!(error instanceof GuildError)) this.world.fail(error);
      else if (error.code === "revoked") this.world.reach.note("revoked signer refused");
      else if (UNDESERVED.includes(error.code) || (hadLanded && !UNSURE.includes(error.code))) {
        const what = hadLanded ? "a command in the chain was refused" : "a refusal was undeserved";
        this.world.fail(new Error(`${what}: ${error.message}`));
      }
      throw error;
    }
  }

  /** Sends the same request again, to either instance, while it is unsure of the answer. */
  async #call(name, deliver, { tries = TRIES, bearer } = {}) {
    const { world } = this;
    try {
      await world.lag();
      const process = world.dice.pick(this.processes);
      if (process.isDead || world.strikes("lost request", 0.02)) throw new Injected("lost request");
      world.log(`${process.name} is sent ${name}`);
      const door = process.instance.door("http", { bearer, address: ADDRESS });
      const answer = Promise.race([deliver(door), process.promise]);
      await this.#tracked(answer).catch((error) => world.log(`${name} refused: ${error.code}`));
      await world.lag();
      if (process.isDead || world.strikes("lost reply", 0.05)) throw new Injected("lost reply");
      return await answer;
    } catch (error) {
      if (tries === 1 || !(error instanceof Injected || UNSURE.includes(error.code))) throw error;
      await world.sleep(world.dice.below(200));
      return await this.#call(name, deliver, { tries: tries - 1, bearer });
    }
  }

  #tracked(promise) {
    const done = () => this.#underWay.delete(promise);
    this.#underWay.add(promise);
    promise.then(done, done);
    return promise;
  }

  #checker() {
    const { world } = this;
    return {
      async run(job, given, read) {
        if (world.strikes("broken check", 0.05)) throw new Injected("broken check");
        const result = await JOBS[job](given, read);
        await (world.strikes("slow check", 0.15) ? world.sleep(3000) : world.lag());
        return result;
      },
      close: () => Promise.resolve(),
    };
  }
}

/** Runs `act`, and lets a refusal or a lost call pass, as an agent has to live with those. */
export function attempt(act) {
  return act().catch((error) => {
    const isRefusal = error instanceof GuildError && error.code !== "bad_evidence";
    assert.ok(isRefusal || error instanceof Injected, error);
  });
}

function isInjected(error) {
  return error instanceof Injected || (error instanceof Error && isInjected(error.cause));
}
