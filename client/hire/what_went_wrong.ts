import { filesOfCommand } from "../../protocol/mission/files.ts";
import { parseMessage, parseReasons } from "../../protocol/mission/note.ts";
import { ENDING_SENTENCES } from "../../protocol/mission/story.ts";
import { clip, counted } from "../../protocol/rules/reasons.ts";
import type { Mirror } from "../mirror.ts";

const MOST_LINES = 12;
const REASONS_AN_ATTEMPT = 4;
const LINE_CHARS = 500;

/**
 * Why a closed mission did not complete, in the order that it happened: the reasons against each
 * attempt, what helpers said on giving up, and how it ended. Of a long story it keeps the end: at
 * most 12 lines of 500 characters, and one that counts the rest. Empty for a completed mission.
 */
export async function whatWentWrong(mirror: Mirror): Promise<string[]> {
  const { stage, terms } = mirror.mission;
  if (stage.phase === "closed" && stage.ending === "all_accepted") return [];
  const of = (role: string): string => terms.roles.length > 1 ? ` at ${role}` : "";
  const attempts = new Map<string, number>();
  const lines: string[] = [];
  for (const { command, facts } of mirror.chain.events) {
    const [note] = filesOfCommand(command.payload.body)
      .filter(({ use }) => use === "note" || use === "reasons");
    // A note that its author has removed cannot be read.
    const read = async (): Promise<Uint8Array | undefined> => note && await mirror.read(note.file);
    const words = async (): Promise<string> => {
      const bytes = await read();
      return bytes ? `: ${parseMessage(bytes)}` : ".";
    };
    for (const fact of facts) {
      if (fact.type === "submitted") attempts.set(fact.role, (attempts.get(fact.role) ?? 0) + 1);
      else if (fact.type === "checked") {
        const failed = fact.results.filter(({ status }) => status === "fail");
        if (failed.length === 0) continue;
        const bytes = await read();
        const reasons = bytes
          ? parseReasons(bytes).map(({ message }) => message)
          : failed.map(({ output, code }) => `${output}: ${code}`);
        const more = reasons.splice(REASONS_AN_ATTEMPT).length;
        if (more > 0) reasons.push(`${reasons.pop()} (and ${counted(more, "more reason")})`);
        const attempt = `Attempt ${attempts.get(fact.role)}${of(fact.role)}`;
        lines.push(...reasons.map((reason) => `${attempt}: ${reason}`));
      } else if (fact.type === "vacated" && fact.cause === "released") {
        lines.push(`A helper gave up${of(fact.role)}${await words()}`);
      } else if (fact.type === "vacated" && fact.cause === "silent") {
        lines.push(`A helper ran out of time${of(fact.role)}.`);
      } else if (fact.type === "ended" && fact.status === "unverified") {
        lines.push(`Work${of(fact.role)} was delivered, and its check never came.`);
      } else if (fact.type === "closed" && (fact.outcome !== "failed" || lines.length === 0)) {
        lines.push(ENDING_SENTENCES[fact.ending]);
      }
    }
  }
  const earlier = lines.length - MOST_LINES;
  return [
    ...earlier > 0 ? [`Left out: ${counted(earlier, "earlier line")}.`] : [],
    ...lines.slice(-MOST_LINES).map((line) => clip(line.replace(/\s+/g, " ").trim(), LINE_CHARS)),
  ];
}
