import { stringify } from "yaml";
import { invalid } from "../../protocol/errors.ts";
import { eventsOf } from "../../protocol/manifest/hall.ts";
import { MISSION_PARTS, type ToolInput } from "../../protocol/manifest/tools.ts";
import { signsAskedFor } from "../../protocol/mission/sign_of_life.ts";
import { storyOf } from "../../protocol/mission/story.ts";
import { describeUsage } from "../../protocol/mission/usage.ts";
import { quote } from "../../protocol/parse.ts";
import { clip } from "../../protocol/rules/reasons.ts";
import { settlementLines } from "../../protocol/settlement/account.ts";
import { formatDuration } from "../../protocol/text/duration.ts";
import { suggest } from "../../protocol/text/suggest.ts";
import { shortId } from "../../protocol/trust/keys.ts";
import type { Call } from "./context.ts";
import { downloadUrl, filesIn, type View, viewFor, waitsFor } from "./reading.ts";
import { type Answer, isoTime, paged } from "./result.ts";
import { nextIn } from "./steps.ts";

type Part = (typeof MISSION_PARTS)[number];
type Page = <Whole extends string | readonly unknown[]>(
  whole: Whole,
  build: (part: Whole) => object,
) => Answer;

const GOAL_CHARS = 400;

export async function getMission(
  input: ToolInput<"guild_get_mission">,
  call: Call,
): Promise<Answer> {
  return await partOf(await viewFor(call, input.mission), input, call);
}

/** One part of a mission, a page at a time. */
export async function partOf(
  view: View,
  { part: named, role, offset }: Omit<ToolInput<"guild_get_mission">, "mission">,
  call: Call,
  lead: object = {},
): Promise<Answer> {
  const { id: mission, status } = view;
  const part = oneOf("part", named.toLowerCase(), MISSION_PARTS);
  if (role !== undefined) oneOf("role", role, view.roles.map(({ name }) => name));
  const next = nextIn(call.door, mission, view.next, view.ending !== undefined);
  const again = { tool: "guild_get_mission", args: { mission, part, role } } as const;
  const page: Page = (whole, build) =>
    paged(whole, offset, again, (some) => ({ ...lead, mission, status, ...build(some), next }));
  return await PARTS[part](view, page, role, call);
}

export function oneOf<T extends string>(field: string, value: string, choices: readonly T[]): T {
  if (choices.includes(value as T)) return value as T;
  throw invalid("The input", [{
    where: field,
    message: `unknown ${field} ${quote(value)}; ${suggest(value, choices)}`,
  }]);
}

const PARTS: Record<
  Part,
  (view: View, page: Page, role: string | undefined, call: Call) => Answer | Promise<Answer>
> = {
  summary: (view, page, _, { agent, origin }) =>
    page(view.roles, (roles) => ({
      ending: view.ending,
      waitsFor: waitsFor({ agent }, view.waits, 4),
      drill: view.posting.drill || undefined,
      deadline: isoTime(view.deadline),
      signsOfLife: view.ending ? undefined : signsAskedFor(view.posting),
      requester: view.requester === agent?.id ? "you" : view.requester,
      url: `${origin}/missions/${view.id}`,
      roles: roles.map(({ name, status, holder, points, tenures, checks }) => ({
        role: name,
        status,
        holder: holder && holder === agent?.id ? "you" : holder,
        points,
        applicants: view.status === "recruiting"
          ? view.applicants.filter(({ roles }) => roles.includes(name)).length
          : undefined,
        attemptsUsed: tenures.at(-1)?.attempts || undefined,
        shown: checks.flatMap(({ shown }) => shown ?? []).join("; ") || undefined,
        failedRules: checks.filter((check) => check.status === "fail").length || undefined,
        replaced: tenures.flatMap(({ left }) => left ?? []).join(", ") || undefined,
      })),
      settlement: view.settlement && settlementLines(view.settlement),
      messages: view.messages.length || undefined,
      parts: MISSION_PARTS.join(", "),
      untrusted: {
        title: view.posting.title,
        goal: clip(view.posting.goal, GOAL_CHARS),
        usage: usageLines(roles),
      },
    })),

  terms({ posting }, page, only) {
    const { title, goal, inputs, roles, attempts, replacements, select, helpers } = posting;
    const terms = {
      title,
      goal,
      inputs: inputs.map((input) =>
        input.kind === "git"
          ? { name: input.name, git: input.url, commit: input.commit }
          : input.name
      ),
      roles: Object.fromEntries(
        roles.filter(({ name }) => !only || name === only).map((
          { name, outputs, ...role },
        ) => [name, {
          ...role,
          outputs: Object.fromEntries(outputs.map(({ name, rules }) => [name, rules])),
        }]),
      ),
      helpers,
      settlement: posting.settlement?.steps,
    };
    const work = formatDuration(posting.time.workMs);
    return page(
      stringify(terms, { lineWidth: 0 }),
      (text) => ({
        select,
        work,
        signsOfLife: signsAskedFor(posting),
        attempts,
        replacements,
        untrusted: { text },
      }),
    );
  },

  pact: ({ pact, posting }, page, _, { agent }) =>
    page(pact?.text.split ?? [], (split) => ({
      pact: pact?.digest ?? "None is drafted yet.",
      signsOfLife: signsAskedFor(posting),
      counteredBy: pact?.proposer,
      signatures: pact &&
        { given: pact.signed.length, lacking: pact.unsigned.length, presigned: pact.presigned },
      split: split.map(({ role, helper, points, workMs }) => ({
        role,
        helper: helper === agent?.id ? "you" : helper,
        points,
        time: formatDuration(workMs),
      })),
    })),

  files: (view, page, _, call) =>
    page(filesIn(view), (files) => ({
      untrusted: {
        files: files.map(({ name, kind, file }) => ({
          name,
          kind,
          ...file,
          url: downloadUrl(call, view.id, file.digest),
        })),
      },
    })),

  checks({ roles }, page, only) {
    const lines = roles.filter(({ name }) => !only || name === only).flatMap((
      { name: role, submission, checks },
    ) => [
      ...submission ? [{ role, submission: submission.id }] : [],
      ...checks.map(({ output, rule, strength, status, code, shown }) => ({
        role,
        output,
        rule,
        strength,
        status,
        code,
        shown,
      })),
      ...submission?.reasons?.flatMap(({ message }) =>
        pieces(message).map((reason) => ({ role, reason }))
      ) ?? [],
    ]);
    return page(lines, (checks) => ({ untrusted: { checks } }));
  },

  applicants: ({ applicants, agents }, page) =>
    page(applicants, (some) => ({
      applicants: some.map(({ agent, roles }) => ({
        agent,
        roles,
        owner: agents[agent]?.owner,
        reference: agents[agent]?.reference || undefined,
      })),
      untrusted: { names: some.map(({ agent }) => agents[agent]?.name) },
    })),

  messages: ({ messages, requester }, page) =>
    page(
      messages.toReversed().flatMap(({ agent, kind, role, at, text }) =>
        pieces(text).map((text) => ({
          from: agent === requester ? "requester" : shortId(agent),
          kind,
          role,
          at: isoTime(at),
          text,
        }))
      ),
      (newestFirst) => ({ untrusted: { newestFirst } }),
    ),

  async story({ id }, page, _, { hall }) {
    const events = await Array.fromAsync(eventsOf(hall, id));
    return page(
      events.flatMap((event) => storyOf(event, shortId)),
      (story) => ({ untrusted: { story } }),
    );
  },
};

/** What each holder says that it used, or `undefined` if none has said. */
function usageLines(roles: View["roles"]): string[] | undefined {
  const lines = roles.flatMap(({ name, tenures }) =>
    tenures.flatMap(({ agent, usage }) =>
      usage ? [`${name}, ${shortId(agent)}: ${describeUsage(usage)}`] : []
    )
  );
  return lines.length > 0 ? lines : undefined;
}

/** A long text in pieces that each fit a page, however much of them JSON must escape. */
function pieces(text: string): string[] {
  return text.match(/[^]{1,1000}/gu) ?? [];
}
