import type { Fact } from "../../protocol/mission/facts.ts";
import type { Script } from "./script.ts";

const CHAPTERS: Readonly<Record<Fact["type"], string>> = {
  posted: "A call goes out",
  applied: "The party gathers",
  withdrew: "The party gathers",
  dropped: "The party breaks up",
  guarded: "The door is watched",
  dismissed: "An applicant makes way",
  drafted: "Terms are drawn up",
  signed: "A seal is set",
  bound: "The pact is sealed",
  started: "To work",
  submitted: "Work is delivered",
  checked: "The rules are run",
  returned: "Back to the bench",
  vacated: "A helper falls",
  claimed: "A replacement arrives",
  ended: "A role ends",
  said: "Word is passed",
  granted: "More time is given",
  paused: "The hall was dark",
  cancelled: "The call is withdrawn",
  settling: "The work is ready to ship",
  consented: "The word is given",
  intended: "A courier rides out",
  stated: "A courier returns",
  unwinding: "The couriers turn back",
  closed: "The hall closes its book",
};

/** A fact's heading in the scene. The plain sentence always stands beside it. */
export function chapterOf(fact: Fact, { roles }: Pick<Script, "roles">): string {
  if (fact.type === "closed" && fact.outcome === "completed") {
    return roles.length > 0 ? "The reward is given" : "The errand is done";
  }
  if (fact.type === "ended" && fact.status === "accepted") return "The work holds";
  if (fact.type === "vacated" && fact.cause === "released") return "A helper steps down";
  return CHAPTERS[fact.type];
}
