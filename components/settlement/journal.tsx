import type { JSX } from "preact";
import type { Event } from "../../protocol/mission/chain.ts";
import { EFFECT_OF, type Move, type Statement } from "../../protocol/settlement/statement.ts";
import { eventAddress } from "../addresses.ts";
import { Tag } from "../tag.tsx";
import { EFFECT_TONES } from "./words.ts";

interface Call {
  readonly seq: number;
  readonly step: string;
  readonly move: Move;
  answer?: { readonly seq: number; readonly statement: Statement };
}

/** Each call as it was journalled, beside the statement that answered it. */
export function Journal(
  { mission, events }: { mission: string; events: readonly Event[] },
): JSX.Element | null {
  const calls = callsIn(events);
  if (calls.length === 0) return null;
  const link = (seq: number): JSX.Element => (
    <a class="quiet word" href={eventAddress(mission, seq, `event-${seq}`)}>event {seq}</a>
  );
  return (
    <div id="journal" class="card stack">
      <h3>Journal</h3>
      <table class="verdicts">
        <thead>
          <tr>
            <th>Recorded before the call</th>
            <th>What the site signed</th>
          </tr>
        </thead>
        <tbody>
          {calls.map(({ seq, step, move, answer }) => {
            const effect = answer?.statement.payload.effect;
            const isMade = effect && (move === "status" || effect === EFFECT_OF[move]);
            return (
              <tr key={seq}>
                <td>
                  <b>{step}</b>: {move} {link(seq)}
                </td>
                <td>
                  <Tag tone={isMade ? EFFECT_TONES[effect] : "bad"}>{effect ?? "no answer"}</Tag>
                  {" "}
                  {answer && link(answer.seq)}
                </td>
              </tr>
            );
          })}
        </tbody>
      </table>
    </div>
  );
}

function callsIn(events: readonly Event[]): Call[] {
  const calls: Call[] = [];
  for (const { seq, command: { payload: { body } } } of events) {
    if (body.type === "intend") calls.push({ seq, step: body.step, move: body.move });
    if (body.type !== "record") continue;
    // A statement is taken only in answer to its step's newest intent.
    const { statement } = body;
    calls.findLast(({ step }) => step === statement.payload.step)!.answer = { seq, statement };
  }
  return calls;
}
