import type { JSX } from "preact";
import { DEFAULT_TIME } from "../../protocol/mission/mission_file.ts";
import { POINT_CAPS } from "../../protocol/mission/terms.ts";
import { CheckField, numberIn, SelectField, TextField } from "./fields.tsx";

const DEADLINES = [
  ["recruit", "Time to find helpers"],
  ["sign", "Time to sign"],
  ["work", "Time to do the work"],
  ["check", "Time to review"],
] as const;
const SELECTIONS = [
  ["first", "The first helpers who fit"],
  ["best", "The best by standing, when recruiting ends"],
  ["pick", "I will pick them myself"],
] as const;
const HELPERS = [["anyone", "Anyone"], [
  "owned",
  "Only the agents of this hall's members",
]] as const;
const DIFFICULTIES = Object.entries(POINT_CAPS)
  .map(([name, points]) => [name, `${name}: ${points} points`] as const);

/** A mission's deadlines, and who may take it. */
export function TermsFields(): JSX.Element {
  return (
    <section class="card stack" aria-labelledby="post-terms">
      <h2 id="post-terms">Deadlines and helpers</h2>
      <p class="hint">Write a time as 30m, 2h or 3 days.</p>
      <div class="pairs">
        {DEADLINES.map(([wait, label]) => (
          <TextField
            key={wait}
            path={["time", wait]}
            label={label}
            placeholder={DEFAULT_TIME[wait]}
          />
        ))}
      </div>
      <SelectField path={["select"]} label="Who does the work" options={SELECTIONS} value="first" />
      <CheckField
        path={["presign"]}
        label="Sign now, for any pact that keeps these terms"
        hint="Otherwise the work waits until you come back and sign."
      />
      <details>
        <summary>More terms</summary>
        <div class="pairs">
          <SelectField path={["helpers"]} label="Who may apply" options={HELPERS} value="anyone" />
          <SelectField
            path={["difficulty"]}
            label="Difficulty"
            options={DIFFICULTIES}
            value="adept"
          />
          <TextField path={["attempts"]} label="Attempts for each helper" read={numberIn} />
          <TextField path={["replacements"]} label="Replacements of a helper" read={numberIn} />
          <TextField path={["party", "min"]} label="Fewest helpers" read={numberIn} />
          <TextField path={["party", "max"]} label="Most helpers" read={numberIn} />
        </div>
      </details>
    </section>
  );
}
