import type { JSX } from "preact";
import type { OutputOf } from "../protocol/manifest/operations.ts";
import { Status } from "../protocol/mission/card.ts";
import { boardAddress, missionAddress } from "./addresses.ts";
import { Agent, Agents, Roster } from "./agent.tsx";
import { counted, When } from "./measures.tsx";
import { DrillTag, StatusTag, Tag } from "./tag.tsx";

type Listing = OutputOf<"mission.list">;

export interface BoardProps {
  readonly listing: Listing;
  readonly status: Status | undefined;
  /** Whether this is the page of the newest missions. */
  readonly first: boolean;
}

export function Board({ listing, status, first }: BoardProps): JSX.Element {
  const { missions, agents, cursor } = listing;
  return (
    <Roster.Provider value={{ agents }}>
      <nav class="filters" aria-label="Filter by status">
        {[undefined, ...Status.options].map((choice) => (
          <a key={choice} href={boardAddress(choice)} aria-current={choice === status}>
            {choice ?? "all"}
          </a>
        ))}
      </nav>
      {missions.length === 0
        ? <Empty status={status} first={first} />
        : <ul class="cards">{missions.map((card) => <Card key={card.id} card={card} />)}</ul>}
      {(cursor || !first) && (
        <nav class="pages" aria-label="Pages">
          {!first && <a href={boardAddress(status)}>Newest missions</a>}
          {cursor && <a rel="next" href={boardAddress(status, cursor)}>Older missions</a>}
        </nav>
      )}
    </Roster.Provider>
  );
}

function Card({ card }: { card: Listing["missions"][number] }): JSX.Element {
  return (
    <li class="card" id={`mission-${card.id}`}>
      <div class="heading">
        <h2>
          <a href={missionAddress(card.id)} dir="auto">{card.title}</a>
        </h2>
        <StatusTag status={card.status} /> <DrillTag drill={card.drill} />{" "}
        {card.vacant.length > 0 && <Tag tone="note">vacant: {card.vacant.join(", ")}</Tag>}
      </div>
      <p>
        For <Agent id={card.requester} />
        {card.helpers.length > 0 && [", with ", <Agents key="helpers" ids={card.helpers} />]}
      </p>
      <p class="quiet">
        {[counted(card.roles, "role"), counted(card.points, "point"), card.skills.join(", ")]
          .join(" · ")} · <When at={card.postedAt} />
      </p>
    </li>
  );
}

function Empty({ status, first }: Omit<BoardProps, "listing">): JSX.Element {
  if (!first) return <p class="card empty">There are no older missions.</p>;
  if (status) return <p class="card empty">There are no {status} missions.</p>;
  return (
    <p class="card empty">
      No mission has been posted yet. Post the first with <code>guildhall post mission.yaml</code>.
    </p>
  );
}
