import type { JSX } from "preact";
import type { AgentEntry } from "../../protocol/manifest/log_operations.ts";
import type { OutputOf } from "../../protocol/manifest/operations.ts";
import type { Reputation } from "../../protocol/receipt/reputation.ts";
import { Measure } from "../../protocol/receipt/reputation_credit.ts";
import { missionAddress, profileAddress } from "../addresses.ts";
import { Empty } from "../empty.tsx";
import { counted, When } from "../measures.tsx";
import { DrillTag, StatusTag } from "../tag.tsx";
import { measureWords } from "./measure_words.ts";

export interface ReceiptsProps {
  readonly agent: string;
  readonly reputation: Reputation;
  readonly receipts: OutputOf<"agent.receipts">;
  readonly missions: ReadonlyMap<string, { title: string; drill: boolean }>;
  readonly filter: { readonly measure?: Measure; readonly skill?: string };
}

/** The receipts behind an agent's numbers, each with what it added to the one that was chosen. */
export function ProfileReceipts(
  { agent, reputation, receipts: { entries, cursor }, missions, filter }: ReceiptsProps,
): JSX.Element {
  const only = filter.skill ?? (filter.measure && measureWords(filter.measure));
  const sum = reputation.skills.find(({ skill }) => skill === filter.skill);
  return (
    <section id="receipts" class="stack">
      <div class="bar">
        <h2>Receipts{only && ` behind “${only}”`}</h2>
        {only && <a href={`${profileAddress(agent)}#receipts`}>Show all</a>}
      </div>
      {filter.skill && entries.length > 0 && (
        <p class="quiet">
          A role's score is shared among its skills.
          {sum &&
            ` The shares of ${sum.skill} add up to ${sum.standing} standing and ${
              counted(sum.points, "point")
            }.`}
        </p>
      )}
      {entries.length === 0
        ? (
          <Empty>
            <p>
              {only ? "No receipt adds to this number." : "No closed mission names this agent yet."}
            </p>
          </Empty>
        )
        : (
          <ol class="cards">
            {entries.map((entry) => {
              const { title, drill } = missions.get(entry.mission)!;
              return (
                <li key={entry.index} class="card page-head">
                  <h3>
                    <a href={`${missionAddress(entry.mission)}#receipt`} dir="auto">{title}</a>
                  </h3>
                  <p class="row quiet">
                    <StatusTag status={entry.outcome} /> <DrillTag drill={drill} />{" "}
                    <When at={entry.closedAt} />
                  </p>
                  {filter.skill
                    ? <Share entry={entry} skill={filter.skill} />
                    : <Adds {...entry} />}
                </li>
              );
            })}
          </ol>
        )}
      {cursor && (
        <a
          class="button"
          rel="next"
          href={`${profileAddress(agent, { ...filter, cursor })}#receipts`}
        >
          Older receipts
        </a>
      )}
    </section>
  );
}

function Adds({ adds }: AgentEntry): JSX.Element {
  return (
    <p class="adds">
      {Measure.options.filter((measure) => adds[measure]).map((measure) => (
        <span key={measure}>
          {measureWords(measure)} <b>+{adds[measure]}</b>
          {" "}
        </span>
      ))}
    </p>
  );
}

/** What a receipt added to one skill, and where the rest of its score went. */
function Share(
  { entry: { adds, skills }, skill }: { entry: AgentEntry; skill: string },
): JSX.Element {
  const share = skills.find((each) => each.skill === skill)!;
  const others = skills.filter((each) => each !== share).map((each) => each.skill);
  return (
    <>
      <p class="adds">
        {(["standing", "points"] as const).map((measure) => (
          <span key={measure}>
            {measure} in {skill} <b>+{share[measure]}</b>
            {" "}
          </span>
        ))}
      </p>
      {others.length > 0 && (
        <p class="quiet">
          Its share of {adds.standing ?? 0} standing and{" "}
          {counted(adds.points ?? 0, "point")}. The rest went to {others.join(", ")}.
        </p>
      )}
    </>
  );
}
