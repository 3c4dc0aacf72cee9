import { GuildError, hallTooOld, invalid, isRefusal, tooNew } from "../protocol/errors.ts";
import { LIMITS } from "../protocol/limits.ts";
import type { Profile } from "../protocol/manifest/agent.ts";
import type { Hall } from "../protocol/manifest/hall.ts";
import { type HallInfo, PROTOCOL_VERSION } from "../protocol/manifest/operations.ts";
import { passOf } from "../protocol/manifest/pass.ts";
import type { Acknowledgement } from "../protocol/mission/acknowledgement.ts";
import type { Event } from "../protocol/mission/chain.ts";
import type { BatchLabel } from "../protocol/mission/batch_label.ts";
import { Body, type Command, type Transport } from "../protocol/mission/command.ts";
import type { Candidate } from "../protocol/mission/eligibility.ts";
import { MissionId, missionIdOf } from "../protocol/mission/names.ts";
import type { Step } from "../protocol/mission/next.ts";
import type { Tombstone } from "../protocol/mission/tombstone.ts";
import { parse } from "../protocol/parse.ts";
import { refuseExposures, scanCommand, scanProse } from "../protocol/safety/boundary.ts";
import { sameJson } from "../protocol/trust/canonical.ts";
import { type Digest, digestOfJson } from "../protocol/trust/digest.ts";
import type { AgentId, Signer } from "../protocol/trust/keys.ts";
import { sign, verify } from "../protocol/trust/signing.ts";
import { describeNeeds } from "../protocol/versions.ts";
import { HallClock } from "./hall_clock.ts";
import { badEvidence, type Mirror } from "./mirror.ts";
import { MirrorCache } from "./mirror_cache.ts";
import type { Note } from "./note.ts";
import type { OutgoingFiles } from "./transport/outgoing_files.ts";
import type { Prepared } from "./hire/prepare.ts";
import { type ScanMode, scanModeOf } from "../protocol/safety/mode.ts";
import {
  asCarried,
  type Carried,
  type Retry,
  uploadFiles,
  type UploadProgress,
} from "./transport/uploads.ts";

/** How long another process's change to this agent's skills may go unnoticed. */
const SELF_MS = 30_000;

const ONCE: Retry = (request) => request();

/** Where an agent keeps the hall's acknowledgements, its only proof against a hall that forgets. */
export interface Keeper {
  keep(acknowledgement: Acknowledgement): Promise<void>;
  kept(mission: MissionId): Promise<Acknowledgement[]>;
  /** Keeps a mission's packed hidden tests or mutants, for when this agent runs its tests. */
  keepWithheld?(digest: Digest, bytes: Uint8Array): Promise<void>;
  /** Keeps which task a mission was posted for, since a hall that loses it no longer says. */
  keepPosted?(label: BatchLabel, mission: MissionId): Promise<void>;
}

export interface AgentOptions {
  readonly hall: Hall;
  readonly signer: Signer;
  /** The transport to declare. */
  readonly via: Transport;
  /** The key that the hall must have. Without it, the hall's own word is taken. */
  readonly hallKey?: AgentId;
  /** Without one, acknowledgements last only as long as this object. */
  readonly keeper?: Keeper;
}

/** What a hall has said of itself, and its time since. */
export interface KnownHall {
  readonly info: HallInfo;
  readonly clock: HallClock;
}

export interface Sent {
  readonly mission: MissionId;
  readonly acknowledgement: Acknowledgement;
  readonly next: Step[];
}

/** A key at a hall. It makes the ids, signs, uploads, and checks and keeps what comes back. */
export class Agent {
  readonly hall: Hall;
  readonly id: AgentId;
  readonly clock: HallClock;
  readonly #mirrors: MirrorCache;
  #self: { at: number; self: Candidate } | undefined;
  #enteredAt = 0;
  #aliveAt = 0;
  #pass: { at: number; token: Promise<string> } | undefined;

  /** Asks the hall to describe itself, unless that is `known`. */
  static async connect(options: AgentOptions, known?: KnownHall): Promise<Agent> {
    const info = known
      ? { ...known.info, now: known.clock.now() }
      : await options.hall.query("hall.get", {});
    if (!info.protocols.includes(PROTOCOL_VERSION)) {
      throw tooNew(`The hall speaks only protocol ${info.protocols.join(" and ")}`);
    }
    if (options.hallKey && options.hallKey !== info.key) {
      throw new GuildError(
        "wrong_hall",
        `The hall's key is ${info.key}, not the pinned ${options.hallKey}.`,
        {
          next: "Most likely the hall was started from another data folder: start it with the " +
            "same --data as before. If its operator really replaced it, join it again with --repin.",
        },
      );
    }
    return new Agent(options, info);
  }

  private constructor(private readonly options: AgentOptions, readonly info: HallInfo) {
    this.hall = options.hall;
    this.id = options.signer.id;
    this.clock = new HallClock(options.hall, info.now);
    this.#mirrors = new MirrorCache(options.hall, info.key, (id) => options.keeper?.kept(id));
  }

  get signer(): Signer {
    return this.options.signer;
  }

  /** What its hall scans for, and so what this agent does. Give it to `prepare`. */
  get scan(): ScanMode {
    return scanModeOf(this.info);
  }

  /** The time by the hall's clock. */
  now(): number {
    return this.clock.now();
  }

  /** A bearer token that shows this key to a private hall, and to its quotas. */
  pass(): Promise<string> {
    const at = this.now();
    if (!this.#pass || Math.abs(at - this.#pass.at) > LIMITS.clockSkewMs / 10) {
      this.#pass = { at, token: passOf(this.signer, this.info.key, at) };
    }
    return this.#pass.token;
  }

  /** Enters the hall, or changes the agent's name and skills. A `code` pairs it with an owner. */
  async enter(
    name: string,
    skills: readonly string[],
    { code, card }: { code?: string; card?: string } = {},
  ): Promise<Profile> {
    refuseExposures(scanProse({ name, skills, card }, this.scan));
    const payload = {
      hall: this.info.key,
      signer: this.id,
      name,
      skills: [...new Set(skills)],
      card,
      code,
    };
    return await this.clock.dated(async () => {
      const at = this.#enteredAt = this.#after(this.#enteredAt);
      const profile = await sign(this.signer, "profile", { ...payload, at });
      const entered = await this.hall.send("agent.enter", { profile });
      this.#noteSelf(entered);
      return entered;
    });
  }

  /** This agent as the hall knows it now. */
  async self(): Promise<Candidate> {
    return this.#noteSelf(await this.hall.query("agent.get", { agent: this.id }));
  }

  /** Makes a move from what the hall lately said of this agent, and again if that has changed. */
  async asSelf(move: (self: Candidate) => Promise<Sent>): Promise<Sent> {
    const known = this.#self;
    if (!known || performance.now() - known.at > SELF_MS) return await move(await this.self());
    try {
      return await move(known.self);
    } catch (error) {
      if (!isRefusal(error, "not_eligible", "invalid_input")) throw error;
      const self = await this.self();
      if (sameJson(self, known.self)) throw error;
      return await move(self);
    }
  }

  #noteSelf({ owner, skills }: Profile): Candidate {
    this.#self = { at: performance.now(), self: { agent: this.id, owner, skills } };
    return this.#self.self;
  }

  /** The agent's verified copy of a mission, brought up to date. */
  async mirror(mission: string): Promise<Mirror> {
    return await this.#mirrors.synced(parse(MissionId, mission, "The mission's id"));
  }

  /** The mission's id follows from `id`, so a second post with the same one is refused. */
  async post(
    { terms, parcel, partial, withheld }: Prepared,
    id: string = crypto.randomUUID(),
    onProgress?: UploadProgress,
    retry: Retry = ONCE,
  ): Promise<Sent> {
    if (partial) {
      throw invalid("The mission", [{
        where: "sealed",
        message: "names a hidden sample; give its file to post it",
      }]);
    }
    const { rulesVersion, features = {} } = this.info;
    if (terms.rulesVersion > rulesVersion || terms.features?.some((name) => !(name in features))) {
      throw hallTooOld(describeNeeds(terms));
    }
    for (const [digest, bytes] of withheld) {
      await this.options.keeper?.keepWithheld?.(digest, bytes);
    }
    const mission = missionIdOf(this.id, id);
    const files = await this.carryOrUpload(mission, parcel, onProgress, retry);
    const command = { mission, id, seen: null, body: { type: "post", terms } } as const;
    const sent = await retry(() => this.#send(command, { files }));
    if (terms.batch) await this.options.keeper?.keepPosted?.(terms.batch, mission);
    return sent;
  }

  /** Sends a command that rests on the mission as `mirror` has it. */
  async send(mirror: Mirror, body: Body, note?: Note, files?: Carried): Promise<Sent> {
    const command = { mission: mirror.id, id: crypto.randomUUID(), seen: mirror.chain.head };
    const { events, ...sent } = await this.#send({
      ...command,
      body: parse(Body, body, "The command"),
    }, {
      note,
      files,
      from: mirror.chain.events.length,
    });
    mirror.remember(sent.acknowledgement, events);
    return sent;
  }

  /** Removes a file or prose that this agent sent. An open mission that needs it is cancelled. */
  remove(mission: string, file: string): Promise<Tombstone> {
    return this.clock.dated(async () => {
      const payload = { hall: this.info.key, mission, signer: this.id, at: this.now(), file };
      return await this.hall.send("file.remove", {
        tombstone: await sign(this.signer, "removal", payload),
      });
    });
  }

  /** See `Moves.signOfLife`. */
  signOfLife(held: { mission: MissionId; role: string; tenure: number }): Promise<number> {
    return this.clock.dated(async () => {
      const at = this.#aliveAt = this.#after(this.#aliveAt);
      const payload = { ...held, hall: this.info.key, signer: this.id, at };
      const signed = await sign(this.signer, "alive", payload);
      return (await this.hall.send("role.alive", { sign: signed })).until;
    });
  }

  /** Gives the files for their command to carry if they are small, and else uploads them. */
  async carryOrUpload(
    mission: MissionId,
    parcel: OutgoingFiles,
    onProgress?: UploadProgress,
    retry?: Retry,
  ): Promise<Carried | undefined> {
    const files = asCarried(parcel, this.info);
    if (files) onProgress?.(files.length, files.length);
    else await this.upload(mission, parcel, onProgress, retry);
    return files;
  }

  upload(
    mission: MissionId,
    parcel: OutgoingFiles,
    onProgress?: UploadProgress,
    retry: Retry = ONCE,
  ): Promise<void> {
    return uploadFiles(this, mission, parcel, { onProgress, retry });
  }

  /** The time, and later than `last` unless that was by a clock which has since been set back. */
  #after(last: number): number {
    const now = this.now();
    return last - now > LIMITS.clockSkewMs ? now : Math.max(now, last + 1);
  }

  async #send(
    part: Omit<Command, "hall" | "signer" | "via">,
    { note, files, from }: { note?: Note; files?: Carried; from?: number },
  ): Promise<Sent & { events?: Event[] }> {
    if (note && note.ref.size > LIMITS.noteBytes) {
      throw invalid("The text", [{
        where: "text",
        message: `is over ${LIMITS.noteBytes} bytes; shorten it`,
      }]);
    }
    refuseExposures(scanCommand(part, this.scan));
    const { key } = this.info;
    const command = await sign(this.signer, "command", {
      ...part,
      hall: key,
      signer: this.id,
      via: this.options.via,
    });
    const { acknowledgement, next, events } = await this.hall.send("mission.send", {
      command,
      note: note?.text,
      // The first release knows neither of these, and names no such limit.
      ...this.info.limits.carriedBytes && { files, from },
    });
    const { payload } = acknowledgement;
    const fits = payload.hall === key && payload.mission === part.mission &&
      payload.command === digestOfJson(command.payload);
    if (!fits || !await verify(key, "acknowledgement", acknowledgement)) {
      throw badEvidence(`mission ${part.mission}`, "The hall's acknowledgement does not verify.");
    }
    await this.options.keeper?.keep(acknowledgement);
    return { mission: part.mission, acknowledgement, next, ...events && { events } };
  }
}
