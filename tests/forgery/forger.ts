import { base64 } from "@scure/base";
import { prepare } from "../../client/hire/prepare.ts";
import { Chain } from "../../protocol/mission/chain.ts";
import { decide } from "../../protocol/mission/decide.ts";
import { allFilesOfCommand } from "../../protocol/mission/files.ts";
import { deliveredOf, judge } from "../../protocol/mission/judge.ts";
import { encodeReasons } from "../../protocol/mission/note.ts";
import { draftOf, nextDeadline } from "../../protocol/mission/state.ts";
import { dossierFormatOf } from "../../protocol/receipt/dossier.ts";
import { leafHashOf } from "../../protocol/receipt/log.ts";
import { pactEnvelope, receiptOf } from "../../protocol/receipt/receipt.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { signCheckpoint } from "../../protocol/trust/checkpoint.ts";
import { digestOf, digestOfJson } from "../../protocol/trust/digest.ts";
import {
  appendLeaf,
  EMPTY_TREE,
  headOf,
  leafHash,
  proveConsistency,
  proveInclusion,
} from "../../protocol/trust/merkle.ts";
import { salted } from "../../protocol/trust/salted.ts";
import { envelopeOf, sign } from "../../protocol/trust/signing.ts";
import * as story from "../support/story.ts";
import { folderOf } from "../support/golden.ts";

const { hall, requester, scout, scribe } = story;

export const ROWS = "id,name\n1,Ash\n2,Birch\n";
export const CLEAN = { "clean.csv": "id,name\n1,ash\n2,birch\n", "note.md": "done: two rows" };
export const SHORT = { ...CLEAN, "clean.csv": "id,name\n1,ash\n" };

/** One role with two outputs, a file input, a folder input and a hidden sample. */
export const MISSION = {
  title: "Clean the rows",
  goal: "Keep every id.",
  inputs: [{ name: "rows.csv", text: ROWS }, "src"],
  sealed: [{ name: "sample.csv", text: "id,name\n1,ash\n" }],
  roles: {
    clean: {
      skills: ["data"],
      points: 40,
      outputs: {
        "clean.csv": [
          { rule: "covers", source: "rows.csv", key: "id" },
          { rule: "answers", sealed: "sample.csv", key: "id", field: "name" },
        ],
        "note.md": [{ rule: "text", contains: ["done"] }],
      },
    },
  },
};
export const FOLDER = { "a.txt": "first file\n", "b.txt": "second file\n" };

/** A log of any leaves, signed by the hall, which answers as a hall's would. */
export async function logOf(leaves) {
  const rootOf = (some) =>
    headOf(some.reduce((tree, leaf) => appendLeaf(tree, leaf).tree, EMPTY_TREE));
  const read = (subtrees) =>
    Promise.resolve(
      subtrees.map(({ level, index }) =>
        rootOf(leaves.slice(index * 2 ** level, (index + 1) * 2 ** level)).root
      ),
    );
  const encoded = async (proof) => (await proof).map((hash) => base64.encode(hash));
  const checkpoint = await signCheckpoint(hall.signer, rootOf(leaves));
  return {
    checkpoint,
    proof: async (index) => ({
      checkpoint,
      index,
      hashes: await encoded(proveInclusion(index, leaves.length, read)),
    }),
    query: async (name, { from, to }) =>
      name === "log.checkpoint"
        ? { checkpoint }
        : { hashes: await encoded(proveConsistency(from, to, read)) },
  };
}

export const otherLeaf = (text) => leafHash(utf8(text));

/** Signs as `who` with the hall's key, the only one that a hall has. */
export const impostor = (who) => ({ ...who, signer: { id: who.agent, sign: hall.signer.sign } });

/**
 * A hall that holds its own key and checks nothing that it is told to skip. Whatever it records,
 * it chains, acknowledges, receipts and logs afresh. Left alone, it is honest. It also plays the
 * agents, who sign only what a test has them sign.
 */
export class Forger {
  chain = new Chain(hall.agent, story.MISSION);
  now = story.START;
  files = new Map();
  removals = [];
  acknowledgements = [];
  read = ({ digest }) => Promise.resolve(this.files.get(digest));

  get mission() {
    return this.chain.mission;
  }

  get seq() {
    return this.chain.events.length - 1;
  }

  store(content) {
    const bytes = typeof content === "string" ? utf8(content) : content;
    this.files.set(digestOf(bytes), bytes);
    return { digest: digestOf(bytes), size: bytes.length };
  }

  note(content) {
    return this.store(salted(crypto.getRandomValues(new Uint8Array(16)), content));
  }

  /** The digest of the newest file of this name. */
  digest(name) {
    return this.named.findLast((each) => each.name === name).file.digest;
  }
  named = [];

  /**
   * Records a move. `lie.body` and `lie.header` change what is signed, `lie.signed` what is
   * recorded, `lie.act` who and when it is decided for, `lie.facts` what it is said to lead to, and
   * `lie.event` the event around it.
   */
  async send({ who, body: bodyOf }, lie = {}) {
    const body = bodyOf(this.mission);
    if ("signature" in body) {
      const { pact } = draftOf(this.mission);
      body.signature = (await sign(who.signer, "pact", { ...pact, ...lie.pact })).signature;
    }
    const payload = {
      hall: hall.agent,
      mission: story.MISSION,
      signer: who.agent,
      id: this.mission ? `c${this.seq + 1}` : "post",
      seen: this.chain.head,
      via: "http",
      body,
    };
    const signed = await sign(who.signer, "command", {
      ...payload,
      ...lie.header,
      body: { ...body, ...lie.body },
    });
    const command = lie.signed?.(signed) ?? signed;
    const at = this.now += 1000;
    const act = {
      agent: who.agent,
      owner: who.owner,
      at,
      digest: digestOfJson(command.payload),
      ...lie.act,
    };
    const honest = () => decide(this.mission, payload, act).facts;
    const facts = typeof lie.facts === "function" ? lie.facts(honest()) : lie.facts ?? honest();
    const seq = this.seq + 1;
    const prev = this.chain.head?.hash ?? null;
    const event = {
      seq,
      prev,
      at,
      transport: "http",
      owner: who.owner,
      command,
      facts,
      ...lie.event,
    };
    const hash = digestOfJson(event);
    this.chain.restore(event, hash);
    this.named.push(...await allFilesOfCommand(body, this.read));
    const about = {
      hall: hall.agent,
      mission: story.MISSION,
      seq,
      event: hash,
      command: act.digest,
      at,
    };
    this.acknowledgements.push(await sign(hall.signer, "acknowledgement", about));
  }

  async post(fields = {}, lie = {}) {
    const { posting, terms, parcel } = await prepare({ ...MISSION, ...fields }, folderOf(FOLDER));
    for (const batch of parcel.batches()) for (const { bytes } of batch) this.store(bytes);
    this.posting = posting;
    await this.send(story.post(lie.terms?.(terms, posting) ?? terms), lie);
  }

  /** Posts, and binds the scribe. */
  async bind(fields) {
    await this.post(fields);
    await this.send(story.apply(scribe));
    await this.signAll();
  }

  async signAll(helper = scribe) {
    await this.send(story.accept(requester));
    await this.send(story.accept(helper));
  }

  submit(contents = CLEAN, who = scribe, lie = {}) {
    const outputs = Object.entries(contents).map(([name, text]) => ({
      name,
      file: this.store(text),
      public: [],
    }));
    return this.send(story.altered(story.submit(who), { outputs }), lie);
  }

  /** Gives the true verdict, or what `change` makes of each result. */
  async verdict(change = (result) => result, lie = {}) {
    const found = await judge(
      this.posting,
      this.posting.roles[0],
      deliveredOf(this.mission),
      this.read,
    );
    const results = found.map(({ output, index, status, code }) =>
      change({ output, index, status, code })
    );
    const reasons = results.some(({ status }) => status === "fail")
      ? this.note(encodeReasons([{ message: "It is wrong." }]))
      : undefined;
    await this.send(story.altered(story.pass(), { results, reasons }), lie);
  }

  async finish(who = scribe) {
    await this.submit(CLEAN, who);
    await this.verdict();
  }

  async complete(fields) {
    await this.bind(fields);
    await this.finish();
  }

  say(who, text, lie) {
    return this.send(story.altered(story.say(who), { text: this.note(utf8(text)) }), lie);
  }

  timeUp(standing) {
    this.now = nextDeadline(this.mission);
    return this.send(story.deadline(standing));
  }

  cancel() {
    return this.send(story.cancel());
  }

  abandon(file, by) {
    return this.send(story.move(hall, () => ({ type: "abandon", file, by: by.agent })));
  }

  async remove(file, who = hall, fields = {}) {
    const payload = {
      hall: hall.agent,
      mission: story.MISSION,
      signer: who.agent,
      at: this.now,
      file,
      ...fields,
    };
    this.removals.push(await sign(who.signer, "removal", payload));
    this.removals.sort((a, b) => a.payload.file < b.payload.file ? -1 : 1);
    this.files.delete(file);
  }

  /** A counter, messages, a failed attempt, a default, a replacement, an outage and two removals. */
  async eventful() {
    await this.post();
    await this.send(story.apply(scribe));
    await this.send(story.propose(scribe, { points: 50 }));
    await this.signAll();
    await this.say(scribe, "Which case?");
    await this.remove(this.digest("the message"), scribe);
    await this.say(requester, "Lower case.");
    await this.submit(SHORT);
    await this.verdict();
    await this.remove(this.digest("the reasons"));
    await this.send(story.outage(this.now, this.now + 500));
    await this.timeUp();
    await this.send(story.claim(scout));
    await this.finish(scout);
  }

  /** `lie.receipt` edits the statement before `lie.signer` signs it and the hall logs it. */
  async dossier(lie = {}) {
    const statement = JSON.parse(JSON.stringify(receiptOf(this.chain)));
    lie.receipt?.(statement.predicate, statement);
    const { signature: sig } = await sign(lie.signer ?? hall.signer, "receipt", statement);
    const receipt = envelopeOf("receipt", statement, [{ keyid: hall.agent, sig }]);
    this.leaves = [otherLeaf("earlier"), leafHashOf(receipt), otherLeaf("later")];
    const files = {};
    for (const { command } of this.chain.events) {
      for (const { file: { digest } } of await allFilesOfCommand(command.payload.body, this.read)) {
        if (this.files.has(digest)) files[digest] = base64.encode(this.files.get(digest));
      }
    }
    return JSON.parse(JSON.stringify({
      format: dossierFormatOf(1),
      hall: hall.agent,
      mission: story.MISSION,
      receipt,
      log: await (await logOf(this.leaves)).proof(1),
      pact: pactEnvelope(this.mission),
      removals: this.removals,
      events: this.chain.events,
      files,
    }));
  }
}
