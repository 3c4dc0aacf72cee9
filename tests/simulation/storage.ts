import assert from "node:assert/strict";
import { fromUtf8 } from "../../protocol/text/decode.ts";
import { Injected } from "./world.ts";

/** A real KV, which each instance reaches late, out of order and not always. */
export class Storage {
  /** Every chain as it was committed, by mission. */
  chains = new Map();
  /** The signatures of the commands in those chains. */
  landed = new Set();
  /** When each of their events was stored, by the world's clock. */
  storedAt = new Map();
  /** The agents whose revocation the hall has confirmed. */
  revoked = new Set();
  /** Is given the signer of each command that is about to be committed, and may hold it up. */
  intercept = () => {};
  /** Each read is a trip to another thread, so its answer serves until a write lands near it. */
  #answers = new Map();

  constructor(world, kv) {
    this.world = world;
    this.kv = kv;
  }

  /** The KV of one process. What it sent before it died may still land, and is never answered. */
  handle(process) {
    const { world, kv } = this;
    let isClosed = false;
    const answered = async (call) => {
      if (process.isDead) await new Promise(() => {});
      if (isClosed) throw new Injected("closed");
      const answer = call();
      await answer.catch(() => {});
      await world.lag();
      return process.isDead ? new Promise(() => {}) : answer;
    };
    const read = (near, question, work) =>
      answered(async () => {
        await world.lag();
        world.log(`${process.name} reads ${near.join("/")}`);
        if (world.strikes("failed read", 0.004)) throw new Injected("failed read");
        return structuredClone(await this.#answer(near, question, work));
      });
    return {
      get: (key) => read(key, ["get", key], () => kv.get(key)),
      getMany: (keys) => read(commonStart(keys), ["getMany", keys], () => kv.getMany(keys)),
      list: (selector, options) => ({
        async *[Symbol.asyncIterator]() {
          const near = selector.prefix ?? commonStart([selector.start, selector.end]);
          const { entries, cursor } = await read(near, [selector, options], async () => {
            const page = kv.list(selector, options);
            const entries = await Array.fromAsync(page);
            return { entries, cursor: entries.length > 0 ? page.cursor : "" };
          });
          this.cursor = cursor;
          yield* entries;
        },
      }),
      atomic: () => {
        const [real, writes] = [kv.atomic(), []];
        // Expiry goes by the real clock, and KV may put it off for any time. Here it never comes.
        const operation = {
          check: (...checks) => (real.check(...checks), operation),
          set: (key, value) => (real.set(key, value), writes.push({ key, value }), operation),
          delete: (key) => (real.delete(key), writes.push({ key }), operation),
          commit: () => answered(() => this.#commit(process, real, writes)),
        };
        return operation;
      },
      close: () => isClosed = true,
    };
  }

  /** Every entry under a prefix, read with no fault. */
  async entries(...prefix) {
    await this.world.sleep(0);
    return structuredClone(await this.world.outside(Array.fromAsync(this.kv.list({ prefix }))));
  }

  #answer(near, question, work) {
    const area = near.slice(0, 2).join("/");
    const answers = this.#answers.get(area) ?? this.#answers.set(area, new Map()).get(area);
    const text = JSON.stringify(question);
    if (!answers.has(text)) answers.set(text, this.world.outside(work()));
    return answers.get(text);
  }

  async #commit(process, real, writes) {
    const { world } = this;
    const links = writes.filter(({ key }) => key[0] === "event")
      .map(({ key: [, id, seq], value }) => ({ id, seq, event: JSON.parse(fromUtf8(value)) }));
    const land = async () => {
      const result = await world.outside(real.commit());
      for (const { key } of writes) {
        for (const parts of [0, 1, 2]) this.#answers.delete(key.slice(0, parts).join("/"));
      }
      const keys = writes.map(({ key }) => key.join("/")).join(" ");
      world.log(`${process.name} ${result.ok ? "commits" : "conflicts on"} ${keys}`);
      if (links.length > 1) world.reach.note(result.ok ? "shared commit" : "shared conflict");
      if (links.length > 0 && !result.ok) world.reach.note("conflict on a chain");
      if (!result.ok && keys.includes("log/head")) world.reach.note("conflict on the log");
      if (result.ok) world.spawn(Promise.try(() => links.forEach((link) => this.#keep(link))));
      return result;
    };
    await world.lag();
    for (const { event } of links) await this.intercept(event.command.payload.signer);
    if (world.strikes("locked file", 0.02)) throw new Injected("database is locked");
    if (world.strikes("failed commit", 0.02)) throw new Injected("failed commit");
    if (world.strikes("commit that reports failure, and lands later", 0.01)) {
      world.spawn(world.sleep(world.dice.below(1500)).then(land));
      throw new Injected("timed out");
    }
    const result = await land();
    if (world.strikes("commit that lands, and reports failure", 0.03)) throw new Injected("lost");
    return result;
  }

  #keep({ id, seq, event }) {
    const chain = this.chains.get(id) ?? this.chains.set(id, []).get(id);
    assert.equal(seq, chain.length, "an event was overwritten");
    chain.push(event);
    this.storedAt.set(event, this.world.now);
    const { payload, signature } = event.command;
    assert.ok(!this.revoked.has(payload.signer), "a command landed after its signer's revocation");
    this.landed.add(signature);
  }
}

function commonStart([first = [], ...others]) {
  const end = first.findIndex((part, at) => others.some((key) => key[at] !== part));
  return end < 0 ? first : first.slice(0, end);
}
