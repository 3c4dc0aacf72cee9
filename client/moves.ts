import { GuildError, hallTooOld, invalid } from "../protocol/errors.ts";
import { dueChecks } from "../protocol/mission/checks.ts";
import type { BodyOf } from "../protocol/mission/command.ts";
import {
  expectCurrent,
  heldRole,
  roleNamed,
  roleTermsNamed,
  stageIn,
  wrongStatus,
} from "../protocol/mission/commands/kind.ts";
import { eligibilityOf, objection } from "../protocol/mission/eligibility.ts";
import type { Delivery, Result } from "../protocol/mission/facts.ts";
import { encodeReasons, Message, Reasons } from "../protocol/mission/note.ts";
import type { Split } from "../protocol/mission/pact.ts";
import { type Draft, lastTenure, type Role } from "../protocol/mission/state.ts";
import type { Usage } from "../protocol/mission/usage.ts";
import { parse } from "../protocol/parse.ts";
import type { Reason } from "../protocol/rules/rule.ts";
import { patchTargetOf } from "../protocol/mission/patch_stack.ts";
import { type Outgoing, refuseExposures, scanProse } from "../protocol/safety/boundary.ts";
import { utf8 } from "../protocol/text/decode.ts";
import type { Digest } from "../protocol/trust/digest.ts";
import type { AgentId, Signature } from "../protocol/trust/keys.ts";
import { sign } from "../protocol/trust/signing.ts";
import type { Agent, Sent } from "./agent.ts";
import type { Mirror } from "./mirror.ts";
import { type Note, noteOf } from "./note.ts";
import { OutgoingFiles } from "./transport/outgoing_files.ts";
import type { ScanMode } from "../protocol/safety/mode.ts";
import { Waivers } from "../protocol/safety/waivers.ts";
import { withGitFormIn } from "./work/git_form.ts";

/** What an agent can do in one mission. Tenures, attempts and digests come from its mirror. */
export class Moves {
  constructor(readonly agent: Agent, readonly mirror: Mirror) {}

  /** Brings the mission up to date first. */
  static async in(agent: Agent, mission: string): Promise<Moves> {
    return new Moves(agent, await agent.mirror(mission));
  }

  /** Applies for `roles`, or for all that fit the agent. */
  apply(roles?: readonly string[]): Promise<Sent> {
    const { mission } = this.mirror;
    return this.agent.asSelf((self) => {
      const all = mission.terms.roles;
      const fitting = all.filter((role) => !objection(eligibilityOf(mission, role), self));
      // Where none fits, asking for one gets the hall to say why.
      const names = roles ?? (fitting.length > 0 ? fitting : all).map(({ name }) => name);
      return this.#send({ type: "apply", roles: [...names], skills: [...self.skills] });
    });
  }

  withdraw(): Promise<Sent> {
    return this.#send({ type: "withdraw" });
  }

  /** Turns an applicant down. Clients that know only rules version 1 then lose sight of the mission. */
  async decline(agent: AgentId): Promise<Sent> {
    if (!this.agent.info.features?.guard) throw hallTooOld("a way to turn an applicant down");
    return await this.#send({ type: "decline", agent });
  }

  select(party: BodyOf<"select">["party"]): Promise<Sent> {
    return this.#send({ type: "select", party });
  }

  /** Counters the present draft. A role that `changes` leaves out stays as it is. */
  async propose(changes: readonly (Partial<Split[number]> & { role: string })[]): Promise<Sent> {
    const { mission } = this.mirror;
    const { draft } = stageIn(mission, "propose", "signing");
    for (const { role } of changes) roleTermsNamed(mission, role);
    const split = draft.pact.split.map((share) => {
      const { helper = share.helper, points = share.points, workMs = share.workMs } =
        changes.find(({ role }) => role === share.role) ?? {};
      return { role: share.role, helper, points, workMs };
    });
    return await this.#send({ type: "propose", pact: draft.digest, split });
  }

  /** Signs the draft, if it is still the one whose digest the caller read. */
  async accept(digest: string): Promise<Sent> {
    const { draft } = stageIn(this.mirror.mission, "accept", "signing");
    return await this.#send({ type: "accept", ...await this.#signed(draft, digest) });
  }

  /** Takes a vacant role, by signing the pact whose digest the caller read. */
  async claim(role: string, digest: string): Promise<Sent> {
    const { mission } = this.mirror;
    const { bound } = stageIn(mission, "claim", "working");
    const vacant = roleNamed(mission, role, "claim");
    if (vacant.state.status !== "vacant") throw wrongStatus(vacant, "claim");
    const skills = [...(await this.agent.self()).skills];
    const tenure = vacant.tenures.length + 1;
    return await this.#send({
      type: "claim",
      role,
      tenure,
      skills,
      ...await this.#signed(bound, digest),
    });
  }

  /** The role, if the agent holds it and may submit now. */
  expectAtWork(role: string): Role {
    const held = this.#held(role, "submit");
    if (held.state.status !== "working") throw wrongStatus(held, "submit");
    return held;
  }

  /** Uploads and delivers a role's outputs, patches in git's form. It runs no rule: see `dryRun`. */
  async submit(role: string, files: readonly Outgoing[], usage?: Usage): Promise<Sent> {
    const held = this.expectAtWork(role);
    const posting = await this.mirror.posting();
    const parcel = new OutgoingFiles(this.agent.scan, new Waivers(posting.scan?.allow));
    const outputs: Delivery[] = [];
    for (const output of await withGitFormIn(this.mirror, files)) {
      // A hall that names no scan mode is of the first release, and reads a patch as any other file.
      const target = this.agent.info.scan && patchTargetOf(posting, output.name);
      const { file, holds } = await parcel.add({ ...output, path: output.name, target });
      outputs.push({ name: output.name, file, public: holds });
    }
    const carried = await this.agent.carryOrUpload(this.mirror.id, parcel);
    const attempt = lastTenure(held).attempts + 1;
    const tenure = held.tenures.length;
    const body = { type: "submit", role, tenure, attempt, outputs, ...usage && { usage } } as const;
    return await this.agent.send(this.mirror, body, undefined, carried);
  }

  async verdict(
    about: { role: string; submission: Digest },
    results: Result[],
    reasons: readonly Reason[],
  ): Promise<Sent> {
    refuseExposures(scanProse({ reasons }, this.agent.scan));
    const note = reasons.length > 0
      ? noteOf(encodeReasons(parse(Reasons, reasons, "The reasons")))
      : undefined;
    return await this.#send({ type: "verdict", ...about, results, reasons: note?.ref }, note);
  }

  /** Accepts the work, or with `changes` sends it back. `submission` is the one that was read. */
  async review(role: string, submission: string, changes?: string): Promise<Sent> {
    const { mission } = this.mirror;
    const checked = roleNamed(mission, role, "review");
    const due = dueChecks(mission, checked).filter(({ by, rule }) =>
      by === this.agent.id && rule === "review"
    );
    if (due.length === 0) {
      throw new GuildError("not_checker", `No work on ${role} waits for your review now.`, {
        where: `role ${role}`,
        next: "Wait until it is submitted and has passed its other rules.",
      });
    }
    const { id } = checked.submission!;
    expectCurrent<string>("submission", submission, id);
    const result = changes === undefined
      ? { status: "pass", code: "ok" } as const
      : { status: "fail", code: "changes_requested" } as const;
    const results = due.map(({ output, index }) => ({ output, index, ...result }));
    return await this.verdict(
      { role, submission: id },
      results,
      changes === undefined ? [] : [{ message: changes }],
    );
  }

  async release(role: string, why?: string, usage?: Usage): Promise<Sent> {
    const tenure = this.#held(role, "release").tenures.length;
    const note = why === undefined ? undefined : message(why, this.agent.scan);
    return await this.#send({
      type: "release",
      role,
      tenure,
      text: note?.ref,
      ...usage && { usage },
    }, note);
  }

  /** Tells the hall that the agent is still at work, and gives the time when it must do so again. */
  async signOfLife(role: string): Promise<number> {
    const tenure = this.#held(role, "give a sign").tenures.length;
    return await this.agent.signOfLife({ mission: this.mirror.id, role, tenure });
  }

  async say(text: string, kind: BodyOf<"say">["kind"] = "message", role?: string): Promise<Sent> {
    const note = message(text, this.agent.scan);
    return await this.#send({ type: "say", kind, role, text: note.ref }, note);
  }

  grant(ms: number, role?: string): Promise<Sent> {
    return this.#send({ type: "grant", role, ms });
  }

  async cancel(why?: string): Promise<Sent> {
    const note = why === undefined ? undefined : message(why, this.agent.scan);
    return await this.#send({ type: "cancel", text: note?.ref }, note);
  }

  #held(role: string, action: string): Role {
    const { mission } = this.mirror;
    const tenure = roleNamed(mission, role, action).tenures.length;
    return heldRole(mission, { role, tenure }, { agent: this.agent.id }, action);
  }

  // The mirror computed this digest from the pact's text, and reading the posting proves that the
  // terms in it are the ones that the prose describes.
  async #signed(draft: Draft, digest: string): Promise<{ pact: Digest; signature: Signature }> {
    expectCurrent<string>("pact", digest, draft.digest);
    await this.mirror.posting();
    return {
      pact: draft.digest,
      signature: (await sign(this.agent.signer, "pact", draft.pact)).signature,
    };
  }

  #send(body: Parameters<Agent["send"]>[1], note?: Note): Promise<Sent> {
    return this.agent.send(this.mirror, body, note);
  }
}

function message(text: string, scan: ScanMode): Note {
  if (!text.isWellFormed()) {
    throw invalid("The message", [{ where: "text", message: "is not well-formed Unicode" }]);
  }
  refuseExposures(scanProse({ message: parse(Message, text, "The message") }, scan));
  return noteOf(utf8(text));
}
