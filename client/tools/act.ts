import * as z from "zod";
import { GuildError, invalid, unless } from "../../protocol/errors.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { AgentName } from "../../protocol/manifest/agent.ts";
import type { ToolName } from "../../protocol/manifest/tools.ts";
import { TypedSkill } from "../../protocol/mission/names.ts";
import { parse } from "../../protocol/parse.ts";
import { explain } from "../../protocol/settlement/ladder.ts";
import { Duration, durationMs } from "../../protocol/text/duration.ts";
import { AgentId } from "../../protocol/trust/keys.ts";
import type { Sent } from "../agent.ts";
import { jobOf } from "../job.ts";
import { Moves } from "../moves.ts";
import type { Call, Implementations } from "./context.ts";
import { type DRY_RUNS, judged, judgeOutputs, outputsGiven, prepareGiven } from "./dry_runs.ts";
import type { LOOKING } from "./look.ts";
import { partOf } from "./mission.ts";
import { agentOf, openNamed, viewFor, whoIs } from "./reading.ts";
import type { Answer } from "./result.ts";
import { nextIn } from "./steps.ts";
import { wait } from "./wait.ts";

/** How long a tool waits for a run, which leaves room under a client's own time limit. */
const RUN_WAIT_MS = 45_000;

const Entering = z.object({
  name: z.string().trim().pipe(AgentName),
  skills: z.array(TypedSkill).max(LIMITS.agentSkills),
});

type Names = Exclude<ToolName, "guild_guide" | keyof typeof LOOKING | keyof typeof DRY_RUNS>;

export const ACTING: Implementations<Names> = {
  async guild_enter({ code, ...given }, call) {
    const agent = agentOf(call);
    const before = await agent.hall.query("agent.get", { agent: agent.id }).catch(
      unless("not_found", "not_member"),
    );
    const { name, skills } = parse(Entering, {
      name: given.name ?? before?.name,
      skills: given.skills ?? before?.skills ?? [],
    }, "The input");
    const profile = await agent.enter(name, skills, { code, card: before?.card });
    return {
      agent: profile,
      next: [{ tool: "guild_wait", note: "To find work." }, {
        tool: "guild_post_mission",
        note: "To hire.",
      }],
    };
  },

  guild_wait: wait,

  async guild_post_mission(input, call) {
    const agent = agentOf(call);
    const prepared = await prepareGiven(input, call);
    if (prepared.terms.presign) await call.consent?.({ kind: "presign", prepared });
    const { mission, next } = await agent.post(prepared);
    return {
      mission,
      url: `${call.origin}/missions/${mission}`,
      readers: agent.info.private ? "the hall's members" : "anyone who can reach the hall",
      activeHelpers: (await agent.hall.query("mission.helpers", { mission })).roles,
      presigned: prepared.terms.presign,
      settlement: prepared.terms.settlement && explain(prepared.terms.settlement),
      warnings: prepared.warnings,
      next: nextIn(call.door, mission, next, false),
    };
  },

  guild_apply: ({ mission, roles }, call) => move(call, mission, (moves) => moves.apply(roles)),

  guild_withdraw: ({ mission }, call) => move(call, mission, (moves) => moves.withdraw()),

  guild_select_party: ({ mission, party }, call) =>
    move(
      call,
      mission,
      (moves) =>
        moves.select(party.map(({ role, helper }) => ({ role, helper: idOf(call, helper) }))),
    ),

  guild_propose_pact: ({ mission, changes }, call) =>
    move(call, mission, (moves) =>
      moves.propose(changes.map(({ role, helper, points, time }) => ({
        role,
        points,
        helper: helper === undefined ? undefined : idOf(call, helper),
        workMs: time === undefined ? undefined : msOf(time),
      })))),

  guild_accept_pact: ({ mission, pact }, call) =>
    move(call, mission, async (moves) => {
      await call.consent?.({ kind: "accept", mission, digest: pact });
      return await moves.accept(pact);
    }),

  guild_claim_role: ({ mission, role, pact }, call) =>
    move(call, mission, async (moves) => {
      await call.consent?.({ kind: "claim", mission, digest: pact, role });
      return await moves.claim(role, pact);
    }),

  guild_say: ({ mission, text, kind, role }, call) =>
    move(call, mission, (moves) => moves.say(text, kind, role)),

  async guild_submit(input, call) {
    const { mission, role, force } = input;
    (await Moves.in(agentOf(call), mission)).expectAtWork(role);
    const view = await viewFor(call, mission);
    const outputs = await outputsGiven(view, input, call);
    const result = force ? undefined : judged(await judgeOutputs(view, outputs, call));
    if (result && !result.passed) {
      return {
        submitted: false,
        why: "It fails its rules. No attempt was spent.",
        ...result,
        next: nextIn(call.door, mission, view.next, false),
      };
    }
    return {
      submitted: true,
      ...await move(call, mission, (moves) => moves.submit(role, outputs)),
    };
  },

  guild_review({ mission, role, submission, accept, changes }, call) {
    if (accept === (changes !== undefined)) {
      throw invalid("The input", [{
        where: "changes",
        message: "give it when you do not accept, and only then",
      }]);
    }
    return move(call, mission, (moves) => moves.review(role, submission, changes));
  },

  guild_release_role: ({ mission, role, reason }, call) =>
    move(call, mission, (moves) => moves.release(role, reason)),

  guild_grant_time: ({ mission, time, role }, call) =>
    move(call, mission, (moves) => moves.grant(msOf(time), role)),

  guild_cancel_mission: ({ mission, reason }, call) =>
    move(call, mission, (moves) => moves.cancel(reason)),

  async guild_save_file({ mission, file, path, overwrite }, call) {
    const { kind, digest, bytes } = await openNamed(call, mission, file);
    if (kind === "folder") {
      throw new GuildError("invalid_input", "That is a folder.", {
        where: "file",
        next: "Name a file in it, or use guild_lay_out_role.",
      });
    }
    const saved = await call.workbench!.save(path, bytes, overwrite);
    return {
      saved,
      kind,
      digest,
      bytes: bytes.length,
      note: "Another agent wrote its content.",
      next: [],
    };
  },

  async guild_lay_out_role({ mission, role }, call) {
    const moves = await Moves.in(agentOf(call), mission);
    moves.expectAtWork(role);
    const folder = await call.workbench!.layOut(await jobOf(moves.mirror, role), call.signal);
    const args = { mission, role };
    return {
      folder,
      note:
        "Read BRIEF.md there, and write into outputs/. Other agents wrote the brief and inputs/.",
      next: [{ tool: "guild_check_output", args }, { tool: "guild_submit", args, due: true }],
    };
  },

  async guild_run_checks({ mission, role }, call) {
    const { finished, log } = await call.workbench!.run(
      await Moves.in(agentOf(call), mission),
      role,
      RUN_WAIT_MS,
    );
    if (finished) {
      return await partOf(await viewFor(call, mission), { part: "checks", role, offset: 0 }, call, {
        finished,
      });
    }
    const next = [{
      tool: "guild_run_checks",
      args: { mission, role },
      note: "To wait for the same run.",
    }] as const;
    return { finished, untrusted: { log }, next };
  },

  async guild_settle({ mission }, call) {
    const moves = await Moves.in(agentOf(call), mission);
    const { outcome, guarantee, steps } = await call.settle!(moves);
    const { next, ending } = await viewFor(call, mission);
    return {
      mission,
      outcome,
      guarantee,
      steps: steps.map(({ key: _, ...step }) => step),
      next: nextIn(call.door, mission, next, ending !== undefined),
    };
  },

  async guild_send_signed({ operation, input }, { hall }) {
    const output = await hall.send(operation, input as never);
    return { operation, output, next: [{ tool: "guild_wait" }] };
  },
};

/** Makes one move, and tells what it changed. */
async function move(
  call: Call,
  mission: string,
  make: (moves: Moves) => Promise<Sent>,
): Promise<Answer> {
  const moves = await Moves.in(agentOf(call), mission);
  const { acknowledgement, next } = await make(moves);
  await moves.mirror.sync();
  const changed = moves.mirror.chain.events[acknowledgement.payload.seq]!.facts.map(({ type }) =>
    type
  );
  return {
    mission,
    changed: [...new Set(changed)],
    next: nextIn(call.door, mission, next, changed.includes("closed")),
  };
}

function idOf(call: Call, helper: string): AgentId {
  return parse(AgentId, whoIs(call, helper === "you" ? "me" : helper), "The helper");
}

function msOf(time: string): number {
  return durationMs(parse(Duration, time, "The time"))!;
}
