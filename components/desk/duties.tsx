import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { LIMITS } from "../../protocol/limits.ts";
import type { OutputOf } from "../../protocol/manifest/operations.ts";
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

/** What is due from this browser's agent, and then what else it may do. */
export function Duties(props: Props): JSX.Element | null {
  const { view, actions } = props;
  const may = (action: Step["action"]): boolean => view.next.some((step) => step.action === action);
  if (view.requester !== props.agent && !may("say") && !view.next.some(({ duty }) => duty)) {
    return null;
  }
  const due = view.next.filter(({ duty }) => duty);
  return (
    <section class={`card stack desk ${due.length > 0 ? "due" : ""}`} aria-label="Your desk">
      <p class="eyebrow" role="status">
        Your desk ·{" "}
        {due.length > 0 ? "the party is waiting for you" : "nothing is due from you now"}
      </p>
      {due.map((step) => <Duty key={`${step.action} ${step.role}`} step={step} {...props} />)}
      <div class="others">
        {may("say") && !due.some(({ action }) => action === "say") && (
          <Other name="Write to the party">
            <Say {...props} label="Your message" />
          </Other>
        )}
        {may("grant") && (
          <Other name="Grant more time">
            <Act choices={[{ label: "Grant", run: (field) => actions.grant(Number(field("ms"))) }]}>
              <Field label="Add to every running deadline">
                <select name="ms">
                  {Object.entries(GRANTS).map(([name, ms]) => (
                    <option key={ms} value={ms}>{name}</option>
                  ))}
                </select>
              </Field>
            </Act>
          </Other>
        )}
        {may("cancel") && (
          <Other name="Cancel">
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
          </Other>
        )}
      </div>
    </section>
  );
}

function Other({ name, children }: { name: string; children: ComponentChildren }): JSX.Element {
  return (
    <details name="desk">
      <summary>{name}</summary>
      {children}
    </details>
  );
}

function Duty({ step, ...props }: Props & { step: Step }): JSX.Element | null {
  const { view, agent, actions } = props;
  const { action, role, deadline } = step;
  const titled = (title: string, body: ComponentChildren): JSX.Element => (
    <div class="stack">
      <div class="bar">
        <h2>{title}</h2>
        {deadline && (
          <span class="quiet">
            By <When at={deadline} />
          </span>
        )}
      </div>
      {body}
    </div>
  );
  if (action === "accept") {
    const { digest, text: { split } } = view.pact!;
    const choice = { label: "Sign the pact", style: "primary", run: () => actions.accept(digest) };
    return titled(
      view.pact!.proposer ? "Sign the countered pact" : "Sign the pact",
      <Act key={digest} choices={[choice]} armingMs={ARMING_MS}>
        <Terms posting={view.posting} {...{ digest, split, agent }} />
      </Act>,
    );
  }
  if (action === "select") return titled("Pick the party", <Pick {...props} />);
  if (action === "review") {
    return titled(`Review the ${role}'s work`, <Review {...props} role={role!} />);
  }
  if (action === "run") return titled(`The ${role}'s work must be run`, <RunnerNotice />);
  if (action === "settle") {
    return titled(
      "Settle across sites",
      props.settle ?? (
        <p class="notice note">
          This hall has WebMCP off, so its pages cannot reach a site. Cancel, and post and settle
          from the command line.
        </p>
      ),
    );
  }
  if (action === "submit") {
    return titled(
      `Deliver the ${role}'s work`,
      <p class="quiet">
        Your browser's agent delivers it, with <code>guild_submit</code>.
      </p>,
    );
  }
  if (action !== "say") return null;
  const spokeAt = view.messages.findLastIndex((message) => message.agent === agent);
  return titled(
    "Answer the party",
    <>
      {view.messages.slice(spokeAt + 1).filter(({ kind }) => kind === "question").map((
        question,
      ) => (
        <blockquote key={question.seq}>
          <p class="prose">{question.text}</p>
          <p class="hint">
            <bdi>{nameOf(view, question.agent)}</bdi>
          </p>
        </blockquote>
      ))}
      <Say {...props} label="Your answer" />
    </>,
  );
}

function Say({ actions, label }: Props & { label: string }): JSX.Element {
  const [text, setText] = useState("");
  const run = (): Promise<void> => actions.say(text).then(() => setText(""));
  return (
    <Act choices={[{ label: "Send", style: "primary", run }]}>
      <Field label={label}>
        <textarea
          required
          rows={3}
          maxLength={LIMITS.messageChars}
          value={text}
          onInput={(event) => setText(event.currentTarget.value)}
        />
      </Field>
    </Act>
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

function Review({ view, actions, role }: Props & { role: string }): JSX.Element {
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
