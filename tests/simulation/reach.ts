import { ENDINGS, Fact, Leaving, RoleEnd } from "../../protocol/mission/facts.ts";

/** Every fact, way of losing a role, end of a role and ending. */
export const WHOLE_LIFE = [
  ...Fact.options.map(({ shape }) => shape.type.value),
  ...Leaving.options.map((cause) => `vacated: ${cause}`),
  ...RoleEnd.options.map((status) => `ended: ${status}`),
  ...Object.keys(ENDINGS).map((ending) => `closed: ${ending}`),
];

/** How often each thing happened, so that a run in which nothing did cannot pass. */
export class Reach extends Map {
  note(word, times = 1) {
    this.set(word, (this.get(word) ?? 0) + times);
  }

  noteFacts(facts) {
    for (const { type, cause, status, ending } of facts) {
      this.note(type);
      if (cause ?? status ?? ending) this.note(`${type}: ${cause ?? status ?? ending}`);
    }
  }

  /** What falls short, if each of `words` is to happen, and each of `least` as often as it says. */
  lacks(words, least) {
    const wanted = { ...Object.fromEntries(words.map((word) => [word, 1])), ...least };
    const short = Object.entries(wanted).filter(([word, times]) => !(this.get(word) >= times));
    return short.map(([word, times]) => `${word}: ${this.get(word) ?? 0} of ${times}`);
  }

  toString() {
    return [...this.keys()].sort().map((word) => `${String(this.get(word)).padStart(9)}  ${word}`)
      .join("\n");
  }
}
