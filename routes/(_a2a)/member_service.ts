import { GuildError } from "../../protocol/errors.ts";
import { memberPath } from "../../protocol/manifest/a2a.ts";
import { fromUtf8, utf8 } from "../../protocol/text/decode.ts";
import type { Context } from "../../web/define.ts";
import type { Member, State } from "../(_shared)/define.ts";
import { credentialsOf } from "../(_shared)/sign_in.ts";
import { guideOf, OneShotTasks, type TaskResult } from "./one_shot_tasks.ts";
import { type A2aError, a2aError, badParams, ENVELOPE_BYTES } from "./errors.ts";
import type { Incoming, Service } from "./handler.ts";

const MOST_SOURCE_BYTES = 2 * 2 ** 20;
/** JSON's escapes or base64 may double a source. */
export const MOST_MEMBER_BYTES = 2 * MOST_SOURCE_BYTES + ENVELOPE_BYTES;

type Skill = Member["skills"][number];

/** What each skill takes and gives. `result` names the artifact, and the field of its data. */
export const SKILLS = {
  "a11y.audit": {
    name: "Audit a page",
    description: "Finds a web page's accessibility faults, each with its WCAG criterion, line " +
      'and quote. Send the HTML as text, as a raw file, or as the data {"page": "..."}.',
    example: '<html><body><img src="map.png"></body></html>',
    mediaTypes: ["text/html", "application/xhtml+xml"],
    result: "findings",
  },
  "a11y.plan": {
    name: "Plan repairs",
    description: "Turns an audit's findings into a repair for each. Send their JSON list as " +
      'text, as a raw file, or as the data {"findings": [...]}.',
    example: '{"findings": []}',
    mediaTypes: ["application/json"],
    result: "plan",
  },
} as const satisfies Record<Skill, object>;

/** The reference agent that the address names. */
export function memberOf({ params, state }: Context<State>): Member {
  const member = state.a2a.members.find(({ name }) =>
    memberPath(name) === `/agents/${params.member}`
  );
  if (member) return member;
  throw new GuildError("not_found", "This hall has no reference agent of that name.", {
    next: "Ask the hall for agent.list, which gives every card that it knows of.",
  });
}

/** A reference agent as an A2A agent, for this request's caller. */
export function memberService(ctx: Context<State>, member: Member): Service {
  const { instance } = ctx.state;
  const credentials = credentialsOf(ctx);
  const oneShots = new OneShotTasks(instance, member.name, credentials.address);

  // The door decides who may use a private hall, and any reading asks it.
  const admit = (): Promise<unknown> =>
    instance.door("a2a", credentials).query("agent.list", { limit: 1 });

  async function work({ skill, source }: Source): Promise<TaskResult> {
    const made = await instance.checker.run("skill", { skill, source });
    if ("failure" in made) return made;
    const { result } = SKILLS[skill];
    const data = { [result]: JSON.parse(fromUtf8(made.output)!) };
    const parts = [{ data, mediaType: "application/json" }];
    return { artifact: { artifactId: result, name: result, parts } };
  }

  return {
    async send(message) {
      await admit();
      const source = sourceIn(message, member);
      return { task: await oneShots.run(message, () => source ? work(source) : guide(member)) };
    },
    task: (id) => admit().then(() => oneShots.get(id)),
    // Callers have no names, so none can be shown to own a task.
    list: () => admit().then(() => ({ tasks: [], nextPageToken: "", totalSize: 0 })),
  };
}

interface Source {
  readonly skill: Skill;
  readonly source: Uint8Array;
}

/** The one thing to work on, or `undefined` if the message is only prose. */
function sourceIn({ parts }: Incoming, member: Member): Source | undefined {
  // Beside a file or data, text is a covering note, whatever it looks like.
  const attached = parts.filter(({ content }) => content.$case !== "text");
  const [found, another] = (attached.length > 0 ? attached : parts)
    .flatMap((part) => sourceOf(part, member) ?? []);
  if (another) throw badParams("message.parts", "A task has one source.", "Send each by itself.");
  if (found && !member.skills.includes(found.skill)) throw unfit(member);
  if (found && found.source.length > MOST_SOURCE_BYTES) {
    throw new GuildError("too_large", `The source is over ${MOST_SOURCE_BYTES} bytes.`, {
      where: "message.parts",
      next: "Send it in pieces, each as a message.",
    });
  }
  return found;
}

function sourceOf(
  { content, mediaType }: Incoming["parts"][number],
  member: Member,
): Source | undefined {
  const type = mediaType.split(";")[0]!.trim().toLowerCase();
  const declared = (Object.keys(SKILLS) as Skill[])
    .find((skill) => SKILLS[skill].mediaTypes.some((known) => known === type));
  switch (content.$case) {
    case "url":
      throw unfit(member, `${member.name} fetches no address.`);
    case "data":
      return sourceInData(content.value) ?? raise(unfit(member));
    case "text":
      return sourceInBytes(utf8(content.value), declared);
    case "raw": {
      const isVague = ["", "text/plain", "application/octet-stream"].includes(type);
      return (declared || isVague) && sourceInBytes(content.value, declared) ||
        raise(unfit(member));
    }
  }
}

function sourceInData(data: unknown): Source | undefined {
  const { page, findings } = Array.isArray(data) ? { page: null, findings: data } : Object(data);
  if (typeof page === "string") return { skill: "a11y.audit", source: utf8(page) };
  if (findings) return { skill: "a11y.plan", source: utf8(JSON.stringify(findings)) };
}

function sourceInBytes(source: Uint8Array, declared: Skill | undefined): Source | undefined {
  if (declared === "a11y.audit") return { skill: declared, source };
  const text = new TextDecoder().decode(source);
  if (declared || /^\s*[[{]/.test(text)) {
    try {
      return sourceInData(JSON.parse(text)) ?? { skill: "a11y.plan", source };
    } catch {
      if (declared) return { skill: declared, source };
    }
  }
  return /<[a-z!]/i.test(text) ? { skill: "a11y.audit", source } : undefined;
}

function usage({ skills }: Member): string {
  return skills.map((skill) => SKILLS[skill].description).join(" ");
}

function unfit(member: Member, message = `${member.name} cannot work on this part.`): A2aError {
  return a2aError("CONTENT_TYPE_NOT_SUPPORTED", "invalid_input", message, usage(member));
}

function raise(error: Error): never {
  throw error;
}

function guide(member: Member): TaskResult {
  return guideOf(`${member.name} runs no model, and does not act on prose. ${usage(member)}`);
}
