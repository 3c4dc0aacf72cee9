import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { GuildError } from "../../../protocol/errors.ts";
import type { PublicKinds } from "../../../protocol/mission/names.ts";
import { inheritedPublic } from "../../../protocol/mission/terms.ts";
import { pullRequestInstructions } from "../../../protocol/rules/pull_request/rule.ts";
import { UnsafeContent } from "../../../protocol/safety/refusal.ts";
import { CONTACT_KINDS } from "../../../protocol/safety/scan.ts";
import { counted } from "../../measures.tsx";
import { Brief, PostedRules } from "../../mission/brief.tsx";
import { Reasons } from "../../mission/reasons.tsx";
import { Prose } from "../../prose.tsx";
import { Act, type Choice } from "../act.tsx";
import { Inputs } from "../inputs.tsx";
import { OutputField, readOutputs } from "./output_field.tsx";
import type { Checked, FormProps } from "./props.ts";

export function Deliver(props: FormProps): JSX.Element {
  const { view, work, step } = props;
  const role = view.posting.roles.find(({ name }) => name === step.role)!;
  const reasons = view.roles.find(({ name }) => name === step.role)!.submission?.reasons;
  useEffect(() => {
    const stop = new AbortController();
    work.giveSigns(role.name, stop.signal);
    return () => stop.abort();
  }, [work]);
  return (
    <div class="columns deliver">
      <div class="stack">
        <Prose text={view.posting.goal} />
        <Brief role={role} />
        <PostedRules role={role} />
        <Inputs {...props} role={role} />
      </div>
      <div class="stack">
        {reasons && (
          <div class="notice bad">
            <strong>Your last attempt came back</strong>
            <Reasons reasons={reasons} />
          </div>
        )}
        <Outputs {...props} />
      </div>
    </div>
  );
}

function Outputs({ view, agent, actions, work, step }: FormProps): JSX.Element {
  const role = step.role!;
  const { outputs } = view.posting.roles.find(({ name }) => name === role)!;
  const names = outputs.map(({ name }) => name);
  const spent = view.roles.find(({ name }) => name === role)!.tenures.at(-1)!.attempts;
  const [checked, setChecked] = useState<Checked>();
  const [hasContacts, setHasContacts] = useState(false);

  const run = (delivers: boolean): Choice["run"] => async (field, _, fields) => {
    setChecked(undefined);
    const own: PublicKinds = field("/public") ? [...CONTACT_KINDS] : [];
    const files = (await readOutputs(fields, names, delivers ? "all" : "some"))
      .map((file) => ({ ...file, public: inheritedPublic(view.posting, own) }));
    const result = await work.check(files).catch((error) => {
      if (!(error instanceof UnsafeContent)) throw error;
      if (error.exposures.some(({ kind }) => CONTACT_KINDS.some((it) => it === kind))) {
        setHasContacts(true);
      }
      // Its own cure names a flag of the command line.
      const next = "Nothing was sent, and no attempt was spent.";
      throw new GuildError(error.code, error.message, { problems: error.problems, next });
    });
    setChecked(result);
    if (delivers && !result.judgements.some(isFailure)) await actions.submit(role, files);
  };
  return (
    <Act
      choices={[
        { label: names.length === 1 ? "Check the file" : "Check the files", run: run(false) },
        { label: "Deliver", style: "primary", run: run(true) },
      ]}
      fieldOf={(where) => names.find((name) => `${where},`.startsWith(`${name},`))}
    >
      <h3>What you deliver</h3>
      {outputs.map(({ name, rules }) => {
        const reasons = checked?.judgements.filter((each) =>
          each.output === name && isFailure(each)
        )
          .flatMap(({ reasons }) => reasons) ?? [];
        return (
          <div key={name} class="stack output-field">
            <OutputField
              name={name}
              keptAs={`output ${view.id} ${agent} ${name}`}
              onChange={() => setChecked(undefined)}
            />
            {rules.filter((rule) => rule.rule === "pull-request").map((rule, index) => (
              <Prose
                key={index}
                text={pullRequestInstructions(rule, name, view.pact!.digest)}
                kind="quiet"
              />
            ))}
            {reasons.length > 0 && (
              <div class="notice bad">
                <Reasons reasons={reasons} />
              </div>
            )}
          </div>
        );
      })}
      {hasContacts && (
        <label class="check">
          {/* No output's name has a slash. */}
          <input type="checkbox" name="/public" />
          The email addresses and phone numbers in it are public already
        </label>
      )}
      <div role="status">{checked && <CheckSummary {...checked} />}</div>
      <p class="hint">
        Checking is free, and sends nothing. Delivering checks first, and then spends attempt{" "}
        {spent + 1} of {view.posting.attempts}.
      </p>
    </Act>
  );
}

function isFailure({ status }: Checked["judgements"][number]): boolean {
  return status === "fail";
}

function CheckSummary({ judgements, warnings }: Checked): JSX.Element {
  const { pass = [], fail = [], pending = [] } = Object.groupBy(judgements, ({ status }) => status);
  const later = [...new Set(pending.map(({ rule }) => rule))];
  return (
    <div class={`notice ${fail.length > 0 ? "bad" : later.length > 0 ? "note" : "good"}`}>
      <p>
        <strong>
          {fail.length > 0
            ? `It fails ${counted(fail.length, "rule")}.`
            : pass.length > 0
            ? `It passes ${counted(pass.length, "rule")}.`
            : "No rule can be run in this browser."}
        </strong>{" "}
        {fail.length > 0
          ? "Nothing was delivered, and no attempt was spent."
          : later.length > 0 && `Decided only after you deliver: ${later.join(", ")}.`}
      </p>
      {warnings.map((warning) => <Prose key={warning} text={warning} />)}
    </div>
  );
}
