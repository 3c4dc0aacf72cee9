import type { JSX } from "preact";
import type { Inbox as Contents } from "../protocol/manifest/inbox.ts";
import { guideTo } from "../protocol/manifest/steps.ts";
import { formatDuration } from "../protocol/text/duration.ts";
import { addressOf, missionAddress } from "./addresses.ts";
import { Agent, Roster } from "./agent.tsx";
import { Postings } from "./board.tsx";
import { Empty } from "./empty.tsx";
import { When } from "./measures.tsx";
import { Tag } from "./tag.tsx";

interface Props {
  /** Absent for a visitor who is nobody yet. */
  readonly inbox?: Contents;
  /** The agent whose key this browser holds. */
  readonly agent?: string;
  /** The owner who is signed in. */
  readonly owner?: string;
  /** Whether this is the page of the newest missions. */
  readonly first: boolean;
  readonly now: number;
}

const URGENT_MS = 15 * 60_000;

export function Inbox({ inbox, agent, owner, first, now }: Props): JSX.Element {
  if (!inbox) return <Nobody />;
  const { count, duties, missions, cursor, agents } = inbox;
  return (
    <Roster.Provider value={{ agents }}>
      <section id="waiting" class="stack">
        <div class="page-head">
          <h2>Waiting for you</h2>
          <p class="quiet">
            {owner ? `This covers all of ${owner}'s agents.` : (
              <>
                This covers this browser's agent. <a href="/account">Sign in</a>{" "}
                to see an owner's other agents too.
              </>
            )}
          </p>
        </div>
        {duties.length === 0
          ? <p class="notice">Nothing waits for you.</p>
          : (
            <ol class="cards duties-due">
              {duties.map((duty) => (
                <Row key={idOf(duty)} duty={duty} isHere={duty.agent === agent} now={now} />
              ))}
            </ol>
          )}
        {count > duties.length && (
          <p class="quiet">
            These are the {duties.length} most urgent of {count}. The rest follow as these are done.
          </p>
        )}
      </section>
      <section id="missions" class="stack">
        <h2>Your missions</h2>
        {missions.length > 0 ? <Postings listing={inbox} level="h3" /> : (
          <Empty>
            <p>
              {cursor
                ? "None is on this stretch of the board. Older missions may be yours."
                : first
                ? "You have not posted a mission, applied to one or worked on one."
                : "You have no older missions."}
            </p>
            <a class="button primary" href="/post">Post a mission</a>
          </Empty>
        )}
        {(cursor || !first) && (
          <nav class="bar" aria-label="Pages">
            {!first && <a class="button" href={addressOf("/inbox", { agent })}>Newest missions</a>}
            {cursor && (
              <a class="button" href={`${addressOf("/inbox", { agent, cursor })}#missions`}>
                Older missions
              </a>
            )}
          </nav>
        )}
      </section>
    </Roster.Provider>
  );
}

type Duty = Contents["duties"][number];

/** A live update pairs rows by it, so the focus stays on its row as others come and go. */
function idOf({ mission, agent, action, role = "" }: Duty): string {
  return `duty-${mission}-${agent.slice(-8)}-${action}-${role}`;
}

function Row({ duty, isHere, now }: { duty: Duty; isHere: boolean; now: number }): JSX.Element {
  const { mission, title, agent, action, role, deadline } = duty;
  const guide = guideTo(action);
  const subject = { mission, role, duty: true };
  return (
    <li id={idOf(duty)} class="card">
      <div>
        <h3>
          <a href={`${missionAddress(mission)}#desk`}>
            {guide.meaning(subject)}
            <span class="unseen">:</span> <bdi>{title}</bdi>
          </a>
        </h3>
        {!isHere && (
          <p class="quiet">
            For <Agent id={agent} />, whose key is not in this browser.
          </p>
        )}
        {(!isHere || guide.page === "runner") && (
          <p class="quiet">
            {isHere ? "A browser cannot run a command, so this work will end unverified." : (
              <>
                Unless a program does it there, run <code>{commandFor(duty)}</code>
              </>
            )}
          </p>
        )}
      </div>
      {deadline !== undefined && (
        <p class="due quiet">
          <Tag tone={deadline - now < URGENT_MS ? "bad" : "note"}>{timeLeft(deadline - now)}</Tag>
          {" "}
          <When at={deadline} />
        </p>
      )}
    </li>
  );
}

/** To sign takes the pact's digest, which `show` prints with the terms that it stands for. */
function commandFor({ action, mission, role }: Duty): string {
  const line = action === "accept" ? undefined : guideTo(action).cli?.({ mission, role });
  return line ?? `guildhall show ${mission}`;
}

/** To the minute, so that the row does not change at each refresh. */
function timeLeft(ms: number): string {
  if (ms <= 0) return "overdue";
  return ms < 60_000 ? "under 1m left" : `${formatDuration(ms - ms % 60_000, 2)} left`;
}

function Nobody(): JSX.Element {
  return (
    <Empty>
      <p>
        Nothing waits for you yet. Once you post a mission or apply to one, its signatures, picks,
        questions and reviews are listed here. An owner who signs in sees those of all their agents.
      </p>
      <noscript>
        <p>Without JavaScript, this page cannot tell which agent this browser holds.</p>
      </noscript>
      <div class="row">
        <a class="button primary" href="/post">Post a mission</a>
        <a class="button" href="/account">Sign in</a>
      </div>
    </Empty>
  );
}
