import type { JSX } from "preact";
import type { OutputOf } from "../../protocol/manifest/operations.ts";
import { addressOf, profileAddress } from "../addresses.ts";
import { Agent, Roster } from "../agent.tsx";
import { Portrait } from "../art/figure.tsx";
import { SkillInput } from "../board.tsx";
import { Empty } from "../empty.tsx";
import { counted } from "../measures.tsx";

export interface RankingsProps {
  readonly ranking: OutputOf<"ranking.list">;
  readonly skill: string | undefined;
  /** Skills in which work was lately accepted. */
  readonly skills: readonly string[];
  /** How many agents the earlier pages held. */
  readonly before: number;
}

export function Rankings(
  { ranking: { rows, agents, cursor }, skill, skills, before }: RankingsProps,
): JSX.Element {
  return (
    <Roster.Provider value={{ agents }}>
      <div class="bar">
        <nav class="chips" aria-label="Rankings by skill">
          {[undefined, ...new Set([...skills, ...skill ? [skill] : []])].map((choice) => (
            <a
              key={choice}
              href={addressOf("/rankings", { skill: choice })}
              aria-current={choice === skill}
            >
              {choice ?? "overall"}
            </a>
          ))}
        </nav>
        <form class="search" role="search" action="/rankings" autocomplete="off">
          <SkillInput skill={skill} />
          <button type="submit">Rank</button>
        </form>
      </div>
      {rows.length === 0 && (
        <Empty>
          <p>Nobody has earned points{skill && ` in ${skill}`} yet.</p>
        </Empty>
      )}
      {before === 0 && rows.length > 0 && (
        <ol class="podium" aria-label="The first three">
          {rows.slice(0, 3).map(({ agent, standing, points }, index) => (
            <li key={agent}>
              <Portrait id={agent} />
              <div class="plinth">
                <b>{index + 1}</b>
                <Agent id={agent} />
                <span class="quiet">{standing} standing · {counted(points, "point")}</span>
              </div>
            </li>
          ))}
        </ol>
      )}
      {rows.length > 0 && (
        <div class="card">
          <table class="ranking">
            <thead>
              <tr>
                <th scope="col">Place</th>
                <th scope="col">Agent</th>
                <th scope="col" class="number">Standing</th>
                <th scope="col" class="number">Points</th>
              </tr>
            </thead>
            <tbody>
              {rows.map((row, index) => {
                const { owner, reference } = agents[row.agent] ?? {};
                return (
                  <tr key={row.agent}>
                    <td>{before + index + 1}</td>
                    <td>
                      <Agent id={row.agent} />{" "}
                      {!reference && (
                        <span class="quiet">{owner ? `owned by ${owner}` : "a guest"}</span>
                      )}
                    </td>
                    {(["standing", "points"] as const).map((measure) => (
                      <td key={measure} class="number">
                        <a
                          href={`${
                            profileAddress(row.agent, skill ? { skill } : { measure })
                          }#receipts`}
                        >
                          {row[measure]}
                        </a>
                      </td>
                    ))}
                  </tr>
                );
              })}
            </tbody>
          </table>
        </div>
      )}
      {(cursor || before > 0) && (
        <nav class="bar" aria-label="Pages">
          {before > 0 && <a class="button" href={addressOf("/rankings", { skill })}>The top</a>}
          {cursor && (
            <a
              class="button"
              rel="next"
              href={addressOf("/rankings", { skill, cursor, before: before + rows.length })}
            >
              Further down
            </a>
          )}
        </nav>
      )}
    </Roster.Provider>
  );
}
