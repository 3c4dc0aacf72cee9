import assert from "node:assert/strict";
import { HttpHall } from "../../client/transport/http_hall.ts";
import { auditLog } from "../../client/log_audit.ts";
import { pause } from "../../client/transport/pause.ts";
import { QUOTAS } from "../../main.ts";
import { isRefusal } from "../../protocol/errors.ts";
import { eventsOf } from "../../protocol/manifest/hall.ts";
import { audit } from "../../protocol/receipt/audit.ts";
import { dossierText } from "../../protocol/receipt/dossier.ts";
import { digestOfJson } from "../../protocol/trust/digest.ts";
import { until } from "../support/cli.ts";
import { as, BAD, bind, enterAgent, GOOD, NOTE_MISSION, post, submit } from "../support/hall.ts";

/** The flags that put every quota out of reach. */
export const NO_QUOTAS = Object.keys(QUOTAS).flatMap((name) => ["--quota", `${name}=999999999`]);

export const randomBelow = (count) => Math.floor(Math.random() * count);

/** Harmless text of about `bytes`, which differs with `name`. */
export const filler = (name, bytes) => `hello ${name}\n${"all work and play\n".repeat(bytes / 18)}`;

/**
 * A hall as its clients see it through a balancer: each try goes to any of `urls`, and a call is
 * sent again, unchanged, until it is answered. It remembers every command and its answer.
 */
export class Balancer {
  urls = [];
  /** Each acknowledged command, with its request and acknowledgement. */
  commands = [];
  /** How often each `busy` message was heard. */
  refusals = new Map();
  resent = 0;
  /** Of those resent, the ones that the hall had stored without answering. */
  foundStored = 0;
  #closed = new AbortController();

  query = (name, input) => this.#persist((hall) => hall.query(name, input));
  file = (mission, digest) => this.#persist((hall) => hall.file(mission, digest));

  async send(name, input) {
    const sentAt = [];
    const answer = await this.#persist((hall) => {
      sentAt.push(Date.now());
      return hall.send(name, input);
    });
    if (name !== "mission.send") return answer;
    this.commands.push({ input, acknowledgement: answer.acknowledgement });
    if (sentAt.length > 1) this.resent++;
    if (answer.acknowledgement.payload.at < sentAt.at(-1)) this.foundStored++;
    return answer;
  }

  [Symbol.dispose]() {
    this.#closed.abort();
  }

  async #persist(call) {
    const { signal } = this.#closed;
    const [answer] = await until(async () => {
      signal.throwIfAborted();
      const url = this.urls[randomBelow(this.urls.length)];
      try {
        return url && [await call(new HttpHall(url, { patienceMs: 0, signal }))];
      } catch (error) {
        if (!isRefusal(error, "unreachable", "busy")) throw error;
        if (error.code !== "busy") return;
        assert.ok(error.retryAfterMs > 0, "a refusal says when to try again");
        this.refusals.set(error.message, (this.refusals.get(error.message) ?? 0) + 1);
      }
    }, () => `an answer, after ${JSON.stringify([...this.refusals])}`);
    return answer;
  }
}

/** Pairs of agents who carry out one whole mission after another, until `finish`. */
export class Traffic {
  hall = new Balancer();
  missions = [];
  #pairs = [];
  #failure;
  #finishing = false;

  start(pairs, ...instances) {
    this.through(...instances);
    this.#pairs = Array.from(
      { length: pairs },
      () => this.#work().catch((error) => this.#failure ??= error),
    );
  }

  through(...instances) {
    this.hall.urls = instances.map(({ url }) => url);
  }

  /** `until`, which fails as soon as some agent has. */
  until(probe, what = String(probe)) {
    return until(() => {
      if (this.#failure) throw this.#failure;
      return probe();
    }, what);
  }

  /** Waits until `count` more commands have been acknowledged. */
  flow(count) {
    const goal = this.hall.commands.length + count;
    return this.until(() => this.hall.commands.length >= goal, `${count} more commands`);
  }

  /** Lets the open missions end, checks the hall's whole record, and gives the counts. */
  async finish({ otherMissions = 0 } = {}) {
    this.#finishing = true;
    await Promise.all(this.#pairs);
    if (this.#failure) throw this.#failure;
    const { hall, missions } = this;
    const { commands, resent, foundStored } = hall;
    const counts = { missions: missions.length, commands: commands.length, resent, foundStored };
    assert.ok(missions.length > 0);
    const { key } = await hall.query("hall.get", {});
    const byMission = Map.groupBy(commands, ({ input }) => input.command.payload.mission);
    for (const id of missions) await expectWhole(hall, key, id, byMission.get(id));

    // The audit refuses a log that has a mission twice, and folds the rankings again.
    const memory = { lastCheckpoint() {}, keepCheckpoint() {} };
    const { verdict, flaw, size } = await auditLog(hall, key, memory);
    assert.deepEqual([verdict, flaw, size], ["pass", undefined, missions.length + otherMissions]);
    return counts;
  }

  [Symbol.dispose]() {
    this.hall[Symbol.dispose]();
  }

  async #work() {
    const requester = await enterAgent(this.hall, "Requester");
    const helper = await enterAgent(this.hall, "Helper", ["writing"]);
    while (!this.#finishing) {
      const id = await post(requester, NOTE_MISSION);
      this.missions.push(id);
      await bind(id, requester, helper);
      await Promise.all([requester, helper].map(async (agent) => {
        const moves = await as(agent, id);
        for (let n = 0; n < 3; n++) await moves.say(filler(n, 1000));
      }));
      const { mirror } = await as(helper, id);
      // A large output takes several commits to store, and so can be cut off halfway.
      const good = randomBelow(8) === 0 ? { "note.md": filler(id, 600_000) } : GOOD;
      for (const outputs of randomBelow(3) === 0 ? [BAD, good] : [good]) {
        await submit(helper, id, "writer", outputs);
        await until(async () => (await mirror.sync()).roles[0].state.status !== "checking");
      }
      await pause(randomBelow(20));
    }
  }
}

/** The chain holds just the agents' commands that were acknowledged, each where it was said to be. */
async function expectWhole(hall, key, mission, commands) {
  const events = await Array.fromAsync(eventsOf(hall, mission));
  const stored = events.filter(({ command }) => command.payload.signer !== key)
    .map((event) => [event.seq, digestOfJson(event), event.command]);
  const promised = commands.map((
    { input, acknowledgement: { payload } },
  ) => [payload.seq, payload.event, JSON.parse(JSON.stringify(input.command))]);
  assert.deepEqual(stored, promised.sort(([a], [b]) => a - b));

  const { input, acknowledgement } = commands[randomBelow(commands.length)];
  assert.deepEqual((await hall.send("mission.send", input)).acknowledgement, acknowledgement);

  const dossier = JSON.parse((await Array.fromAsync(dossierText(hall, mission))).join(""));
  const { verdict, receipt } = await audit(dossier);
  assert.deepEqual([verdict, receipt?.predicate.outcome], ["pass", "completed"]);
}
