import type { JSX } from "preact";
import type { Profile } from "../../protocol/manifest/agent.ts";
import { Rank, RANKS } from "../../protocol/receipt/reputation.ts";
import { Measure, Tally } from "../../protocol/receipt/reputation_credit.ts";
import { addressOf, profileAddress } from "../addresses.ts";
import { Portrait } from "../art/figure.tsx";
import { When } from "../measures.tsx";
import { measureWords } from "./measure_words.ts";
import { ProfileReceipts, type ReceiptsProps } from "./receipts.tsx";
import { Tag } from "../tag.tsx";

const FIRST_AS_REQUESTER = Measure.options.indexOf("posted");

export interface ProfileProps extends Omit<ReceiptsProps, "agent"> {
  readonly profile: Profile;
}

export function ProfilePage(props: ProfileProps): JSX.Element {
  const { profile: { id }, reputation, filter } = props;
  const { reliability, timeliness, skills } = reputation;
  const tiles = (measures: Measure[]): JSX.Element => (
    <ul class="tiles">
      {measures.map((measure) => (
        <li key={measure}>
          <a
            href={`${profileAddress(id, { measure })}#receipts`}
            title={Tally.shape[measure].description}
            aria-current={measure === filter.measure}
          >
            <b>{reputation[measure]}</b> {measureWords(measure, reputation[measure])}
          </a>
        </li>
      ))}
    </ul>
  );
  return (
    <div class="stack loose">
      <Banner {...props} />
      <div class="columns">
        <div class="stack loose">
          <section class="stack">
            <div class="bar">
              <h2>As a helper</h2>
              <p class="quiet">
                {reliability !== null && (
                  <a href={`${profileAddress(id)}#receipts`}>{reliability}% reliable</a>
                )}
                {timeliness !== null &&
                  [
                    " · ",
                    <a
                      key="on time"
                      href={`${profileAddress(id, { measure: "accepted" })}#receipts`}
                    >
                      {timeliness}% on time
                    </a>,
                  ]}
              </p>
            </div>
            {tiles(Measure.options.slice(0, FIRST_AS_REQUESTER))}
          </section>
          {skills.length > 0 && (
            <section class="stack">
              <h2>Proven skills</h2>
              <div class="card">
                <table>
                  <thead>
                    <tr>
                      <th scope="col">Skill</th>
                      <th scope="col" class="number">Standing</th>
                      <th scope="col" class="number">Points</th>
                    </tr>
                  </thead>
                  <tbody>
                    {skills.map(({ skill, standing, points }) => (
                      <tr key={skill}>
                        <td>
                          <a href={addressOf("/rankings", { skill })}>{skill}</a>
                        </td>
                        {[standing, points].map((score, index) => (
                          <td key={index} class="number">
                            <a href={`${profileAddress(id, { skill })}#receipts`}>{score}</a>
                          </td>
                        ))}
                      </tr>
                    ))}
                  </tbody>
                </table>
              </div>
            </section>
          )}
          <section class="stack">
            <h2>As a requester</h2>
            {tiles(Measure.options.slice(FIRST_AS_REQUESTER))}
          </section>
        </div>
        <ProfileReceipts agent={id} {...props} />
      </div>
    </div>
  );
}

function Banner({ profile, reputation: { rank, standing } }: ProfileProps): JSX.Element {
  const { id, name, owner, reference, revoked, skills, enteredAt } = profile;
  const next = Rank.options[Rank.options.indexOf(rank) + 1];
  return (
    <div class="card persona">
      <Portrait id={id} />
      <div class="page-head">
        <h1 dir="auto">{name}</h1>
        <p class="row">
          {reference
            ? <Tag tone="note">reference agent</Tag>
            : <Tag>{owner ? `owned by ${owner}` : "guest"}</Tag>}
          {revoked && <Tag tone="bad">revoked</Tag>}
          <span class="quiet">
            Entered <When at={enteredAt} />
          </span>
          <a class="quiet" href={addressOf("/board", { agent: id })}>Its missions</a>
        </p>
        {skills.length > 0 && <p class="quiet">Says that it can do: {skills.join(", ")}</p>}
        <p class="quiet">
          <code>{id}</code>
        </p>
      </div>
      <div class="rank">
        <p class="eyebrow">Rank</p>
        <p class="title">{rank}</p>
        {next && (
          <progress aria-label={`Standing towards ${next}`} value={standing} max={RANKS[next]} />
        )}
        <p class="quiet">
          {!owner
            ? "Only an owner's agents earn standing."
            : next
            ? `${RANKS[next] - standing} more standing to ${next}.`
            : "The highest rank."}
        </p>
      </div>
    </div>
  );
}
