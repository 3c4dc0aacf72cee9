import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { LIMITS } from "../../protocol/limits.ts";
import type { OutputOf } from "../../protocol/manifest/operations.ts";
import { type FormAction, guideTo } from "../../protocol/manifest/steps.ts";
import type { Step } from "../../protocol/mission/next.ts";
import { type AgentId, shortId } from "../../protocol/trust/keys.ts";
import { When } from "../measures.tsx";
import { Act, ARMING_MS, Field, RunnerNotice } from "./act.tsx";
import { Downloads } from "./downloads.tsx";
import { Terms } from "./terms.tsx";

type View = OutputOf<"mission.get">;

/** What a person can do in a mission. Each names exactly what the page showed. */
export interface MissionActions {
  accept(digest: string): Promise<unknown>;
  select(party: { role: string; helper: AgentId }[]): Promise<unknown>;
  review(role: string, submission: string, changes?: string): Promise<unknown>;
  say(text: string): Promise<unknown>;
  grant(ms: number): Promise<unknown>;
  cancel(why?: string): Promise<unknown>;
}

interface Props {
  /** From the agent's own replay of the chain. */
  readonly view: View;
  readonly agent: AgentId;
  readonly actions: MissionActions;
  /** The means to consent to a settlement. Absent where the hall has WebMCP off. */
  readonly settle?: ComponentChildren;
}

const HOUR_MS = 3_600_000;
const GRANTS = { "1 hour": HOUR_MS, "1 day": 24 * HOUR_MS, "1 week": 168 * HOUR_MS };

type StepProps = Props & { readonly step: Step };

const FORMS: Record<FormAction, (props: StepProps) => ComponentChildren> = {
  select: Pick,
  accept: Accept,
  review: Review,
  settle: Settle,
  say: Say,
  grant: Grant,
  cancel: Cancel,
};

/** The steps that are offered although nobody waits for them. */
const OPTIONAL: readonly Step["action"][] = ["say", "grant", "cancel"] satisfies FormAction[];

/** What is due from this browser's agent, and then what else it may do. */
export function Duties(props: Props): JSX.Element | null {
  const { view } = props;
  const due = view.next.filter(({ duty }) => duty);
  const others = view.next.filter(({ action, duty }) => !duty && OPTIONAL.includes(action));
  if (view.requester !== props.agent && due.length + others.length === 0) return null;
  return (
    <section class={`card stack desk ${due.length > 0 ? "due" : ""}`} aria-label="Your desk">
      <p class="eyebrow" role="status">
        Your desk ·{" "}
        {due.length > 0 ? "the party is waiting for you" : "nothing is due from you now"}
      </p>
      {due.map((step) => (
        <div key={`${step.action} ${step.role}`} class="stack">
          <div class="bar">
            <h2>{titleOf(view, step)}</h2>
            {step.deadline && (
              <span class="quiet">
                By <When at={step.deadline} />
              </span>
            )}
          </div>
          <HowTo step={step} {...props} />
        </div>
      ))}
      <div class="others">
        {others.map((step) => (
          <details key={step.action} name="desk">
            <summary>{titleOf(view, step)}</summary>
            <HowTo step={step} {...props} />
          </details>
        ))}
      </div>
    </section>
  );
}

function titleOf({ id, pact }: View, step: Step): string {
  const countered = pact?.proposer !== undefined;
  return guideTo(step.action).meaning({ ...step, mission: id, countered });
}

function HowTo(props: StepProps): JSX.Element {
  const { action } = props.step;
  const { page, tool } = guideTo(action);
  switch (page) {
    case "form": {
      const Form = FORMS[action as FormAction];
      return <Form {...props} />;
    }
    case "agent":
      return (
        <p class="quiet">
          Your browser's agent does this, with <code>{tool}</code>.
        </p>
      );
    case "runner":
      return <RunnerNotice />;
  }
}

function Accept({ view, agent, actions }: Props): JSX.Element {
  const { digest, text: { split } } = view.pact!;
  const choice = { label: "Sign the pact", style: "primary", run: () => actions.accept(digest) };
  return (
    <Act key={digest} choices={[choice]} armingMs={ARMING_MS}>
      <Terms posting={view.posting} {...{ digest, split, agent }} />
    </Act>
  );
}

function Settle({ settle }: Props): ComponentChildren {
  return settle ?? (
    <p class="notice note">
      This hall has WebMCP off, so its pages cannot reach a site. Cancel, and post and settle from
      the command line.
    </p>
  );
}

function Grant({ actions }: Props): JSX.Element {
  return (
    <Act choices={[{ label: "Grant", run: (field) => actions.grant(Number(field("ms"))) }]}>
      <Field label="Add to every running deadline">
        <select name="ms">
          {Object.entries(GRANTS).map(([name, ms]) => <option key={ms} value={ms}>{name}</option>)}
        </select>
      </Field>
    </Act>
  );
}

function Cancel({ view, actions }: Props): JSX.Element {
  return (
    <Act
      choices={[{
        label: "Cancel the mission",
        style: "danger",
        run: (field) => actions.cancel(field("why").trim() || undefined),
      }]}
    >
      <Field
        label="Why"
        hint={view.status === "settling"
          ? "The settlement closes as it stands, and nothing is undone. Helpers keep their credit."
          : "Work that is already delivered is still checked and credited."}
      >
        <input name="why" maxLength={LIMITS.messageChars} />
      </Field>
    </Act>
  );
}

function Say({ view, agent, actions, step: { duty } }: StepProps): JSX.Element {
  const [text, setText] = useState("");
  const run = (): Promise<void> => actions.say(text).then(() => setText(""));
  const spokeAt = view.messages.findLastIndex((message) => message.agent === agent);
  const questions = view.messages.slice(spokeAt + 1).filter(({ kind }) => kind === "question");
  return (
    <>
      {duty && questions.map((question) => (
        <blockquote key={question.seq}>
          <p class="prose">{question.text}</p>
          <p class="hint">
            <bdi>{nameOf(view, question.agent)}</bdi>
          </p>
        </blockquote>
      ))}
      <Act choices={[{ label: "Send", style: "primary", run }]}>
        <Field label={duty ? "Your answer" : "Your message"}>
          <textarea
            required
            rows={3}
            maxLength={LIMITS.messageChars}
            value={text}
            onInput={(event) => setText(event.currentTarget.value)}
          />
        </Field>
      </Act>
    </>
  );
}

function Pick({ view, actions }: Props): JSX.Element {
  const run = (field: (name: string) => string): Promise<unknown> =>
    actions.select(
      view.roles.map(({ name }) => ({ role: name, helper: field(`role:${name}`) as AgentId })),
    );
  return (
    <Act choices={[{ label: "Choose this party", style: "primary", run }]}>
      {view.roles.map(({ name }) => (
        <Field key={name} label={name}>
          <select name={`role:${name}`} required>
            {view.applicants.filter(({ roles }) => roles.includes(name)).map(({ agent }) => (
              <option key={agent} value={agent}>{nameOf(view, agent)}</option>
            ))}
          </select>
        </Field>
      ))}
    </Act>
  );
}

function Review({ view, actions, step }: StepProps): JSX.Element {
  const role = step.role!;
  const [changes, setChanges] = useState("");
  const { id, outputs } = view.roles.find(({ name }) => name === role)!.submission!;
  const criteria = view.posting.roles.find(({ name }) => name === role)!.outputs
    .flatMap(({ rules }) =>
      rules.flatMap((rule) => rule.rule === "review" ? rule.criteria ?? [] : [])
    );
  const asked = changes.trim();
  return (
    <Act
      key={id}
      armingMs={ARMING_MS}
      choices={[
        {
          label: "Accept the work",
          style: "primary",
          disabled: asked !== "",
          run: () => actions.review(role, id),
        },
        {
          label: "Ask for changes",
          disabled: asked === "",
          run: () => actions.review(role, id, asked),
        },
      ]}
    >
      <p class="quiet">It has passed the rules that come before yours. Read it, then decide.</p>
      {criteria.length > 0 && <ul>{criteria.map((each, index) => <li key={index}>{each}</li>)}</ul>}
      <Downloads mission={view.id} outputs={outputs} />
      <Field
        label="What must change"
        hint="Leave it empty to accept. Asking for changes spends one of the helper's attempts."
      >
        <textarea
          rows={2}
          maxLength={LIMITS.messageChars}
          value={changes}
          onInput={(event) => setChanges(event.currentTarget.value)}
        />
      </Field>
    </Act>
  );
}

/** Anyone can take any name, so the hall's own marks come first. */
function nameOf({ agents }: View, id: AgentId): string {
  const { name = "An agent", owner, reference } = agents[id] ?? {};
  return `${shortId(id)} · ${reference ? "reference" : owner ? `${owner}'s` : "guest"} · ${name}`;
}
