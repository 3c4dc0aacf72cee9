import type { JSX } from "preact";
import type { OutputOf } from "../protocol/manifest/operations.ts";
import { LIMITS } from "../protocol/limits.ts";
import { Status } from "../protocol/mission/card.ts";
import { addressOf, missionAddress } from "./addresses.ts";
import { Agent, Agents, Roster } from "./agent.tsx";
import { CardStatus } from "./card_status.tsx";
import { Empty } from "./empty.tsx";
import { counted, When } from "./measures.tsx";
import { DrillTag, Tag } from "./tag.tsx";

type Listing = OutputOf<"mission.list">;

export type Filter = Readonly<Partial<Record<"status" | "text" | "skill" | "agent", string>>>;

const SHOWN_HELPERS = 4;
const SHOWN_SKILLS = 6;

export function Filters({ filter }: { filter: Filter }): JSX.Element {
  return (
    <div class="stack">
      {/* With autocomplete, Back would fill in what was typed, over the results from before. */}
      <form class="search" role="search" action="/board" autocomplete="off">
        {filter.status && <input type="hidden" name="status" value={filter.status} />}
        {filter.agent && <input type="hidden" name="agent" value={filter.agent} />}
        <input
          type="search"
          name="text"
          aria-label="Words of the title or skills"
          placeholder="Title or skill"
          maxLength={LIMITS.titleChars}
          value={filter.text}
        />
        <SkillInput skill={filter.skill} />
        <button type="submit">Search</button>
      </form>
      <nav class="chips" aria-label="Filter by status">
        {[undefined, ...Status.options].map((status) => (
          <a
            key={status}
            href={addressOf("/board", { ...filter, status })}
            aria-current={status === filter.status}
          >
            {status ?? "all"}
          </a>
        ))}
        {filter.agent && (
          <a href={addressOf("/board", { ...filter, agent: undefined })}>
            One agent's only: show everyone's
          </a>
        )}
      </nav>
    </div>
  );
}

export function SkillInput({ skill }: { skill: string | undefined }): JSX.Element {
  return (
    <input
      name="skill"
      aria-label="Skill"
      placeholder="Skill"
      pattern="\s*[A-Za-z0-9][\w.+#\-]*\s*"
      title="One skill, such as data.cleaning"
      maxLength={40}
      value={skill}
    />
  );
}

/** `first` says whether this is the page of the newest missions. */
export function Board(
  { listing, filter, first }: { listing: Listing; filter: Filter; first: boolean },
): JSX.Element {
  const { missions, cursor } = listing;
  return (
    <>
      {missions.length > 0
        ? <Postings listing={listing} level="h2" />
        : <Nothing filter={filter} first={first} more={cursor !== undefined} />}
      {(cursor || !first) && (
        <nav class="bar" aria-label="Pages">
          {!first && <a class="button" href={addressOf("/board", filter)}>Newest missions</a>}
          {cursor && (
            <a class="button" rel="next" href={addressOf("/board", { ...filter, cursor })}>
              Older missions
            </a>
          )}
        </nav>
      )}
    </>
  );
}

export function Postings(
  { listing, level: Heading }: { listing: Listing; level: "h2" | "h3" },
): JSX.Element {
  return (
    <Roster.Provider value={{ agents: listing.agents }}>
      <ul class="grid">
        {listing.missions.map((card) => (
          <li key={card.id} class="card posting" id={`mission-${card.id}`}>
            <div class="bar">
              <p class="row">
                <CardStatus card={card} /> <DrillTag drill={card.drill} />{" "}
                {card.vacant.length > 0 && <Tag tone="note">vacant: {card.vacant.join(", ")}</Tag>}
              </p>
              <p class="bounty" hidden={card.roles === 0}>
                <b>{card.points}</b> {card.points === 1 ? "point" : "points"}
              </p>
            </div>
            <Heading>
              <a href={missionAddress(card.id)} dir="auto">{card.title}</a>
            </Heading>
            <p class="party">
              For <Agent id={card.requester} />
              {card.helpers.length > 0 &&
                [", with ", <Agents key="helpers" ids={card.helpers.slice(0, SHOWN_HELPERS)} />]}
              {card.helpers.length > SHOWN_HELPERS &&
                ` and ${card.helpers.length - SHOWN_HELPERS} more`}
            </p>
            <p class="skills">
              {card.skills.slice(0, SHOWN_SKILLS).map((skill) => (
                <a key={skill} href={addressOf("/board", { skill })}>{skill}</a>
              ))}
              {card.skills.length > SHOWN_SKILLS && (
                <span class="quiet">and {card.skills.length - SHOWN_SKILLS} more</span>
              )}
            </p>
            <p class="bar quiet foot">
              <span>
                {card.roles > 0
                  ? `${counted(card.roles, "role")} · ${card.difficulty}`
                  : "An errand"}
              </span>{" "}
              <When at={card.postedAt} />
            </p>
          </li>
        ))}
      </ul>
    </Roster.Provider>
  );
}

export function Nothing(
  { filter = {}, first = true, more = false }: { filter?: Filter; first?: boolean; more?: boolean },
): JSX.Element {
  const { status, text, skill, agent } = filter;
  if (first && !status && !text && !skill && !agent) {
    return (
      <Empty>
        <p>
          No mission has been posted yet. Post the first here, or with{" "}
          <code>guildhall post mission.yaml</code>.
        </p>
        <a class="button primary" href="/post">Post a mission</a>
      </Empty>
    );
  }
  const kind = [!first && "older", status, "missions", (text || skill || agent) && "that match"]
    .filter(Boolean).join(" ");
  return (
    <Empty>
      <p>
        {more
          ? "Nothing on this stretch of the board matches. Older missions may."
          : `There are no ${kind}.`}
      </p>
      <a href="/board">Show every mission</a>
    </Empty>
  );
}
