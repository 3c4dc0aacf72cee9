import {
  cloneElement,
  type ComponentChildren,
  createContext,
  isValidElement,
  type JSX,
} from "preact";
import { useContext, useEffect, useRef, useState } from "preact/hooks";
import type { ErrorBody, Problem } from "../../protocol/errors.ts";
import { useAwake } from "./hooks.ts";

/** A button that signs ignores the clicks that were meant for what stood there before. */
export const ARMING_MS = 600;

/** The faults of the form's last refusal, by the name of the field that each is about. */
const Faults = createContext<ReadonlyMap<string | undefined, readonly Problem[]>>(new Map());

export interface Choice {
  readonly label: string;
  readonly style?: string;
  readonly disabled?: boolean;
  /** Gets the form's fields. What it throws is shown. */
  run(field: (name: string) => string, click: MouseEvent, fields: FormData): unknown;
}

/**
 * A form whose buttons use the browser's key. They answer to a trusted click, never to `submit`,
 * which a script can raise as a trusted event.
 */
export function Act(
  { choices, armingMs, fieldOf, children }: {
    choices: readonly Choice[];
    armingMs?: number;
    /** The `Field` that a fault's place belongs to. Without one, the fault stands by the buttons. */
    fieldOf?(where: string): string | undefined;
    children?: ComponentChildren;
  },
): JSX.Element {
  const form = useRef<HTMLFormElement>(null);
  const awake = useAwake(armingMs);
  const [running, setRunning] = useState<string>();
  const [refusal, setRefusal] = useState<Partial<ErrorBody>>();
  const faults = Map.groupBy(refusal?.problems ?? [], ({ where }) => fieldOf?.(where));

  useEffect(() => form.current!.querySelector<HTMLElement>(".faulty [aria-invalid]")?.focus(), [
    refusal,
  ]);

  async function press({ label, run }: Choice, click: MouseEvent): Promise<void> {
    click.preventDefault();
    if (!click.isTrusted || running || !form.current!.reportValidity()) return;
    const fields = new FormData(form.current!);
    setRunning(label);
    setRefusal(undefined);
    try {
      await run((name) => String(fields.get(name) ?? ""), click, fields);
    } catch (error) {
      setRefusal(error as Error);
    }
    setRunning(undefined);
  }

  return (
    <form ref={form} class="stack act" onSubmit={(event) => event.preventDefault()}>
      <Faults.Provider value={faults}>{children}</Faults.Provider>
      {refusal && (
        <Refusal
          refusal={{
            message: refusal.message,
            next: refusal.next,
            problems: faults.get(undefined),
          }}
        />
      )}
      <div class="row">
        {choices.map((choice) => (
          <button
            key={choice.label}
            type="submit"
            class={`${choice.style ?? ""} ${running === choice.label ? "busy" : ""}`}
            disabled={!awake || choice.disabled}
            aria-disabled={running !== undefined}
            onClick={(click) => press(choice, click)}
          >
            {choice.label}
          </button>
        ))}
      </div>
    </form>
  );
}

export function Refusal({ refusal }: { refusal: Partial<ErrorBody> }): JSX.Element {
  const { message, problems = [], next = "Load the page again, and retry." } = refusal;
  return (
    <div class="notice bad" role="alert">
      <p>
        <strong>{message}</strong> {next}
      </p>
      {problems.length > 0 && (
        <ul class="lines">
          {problems.map(({ where, message }, index) => (
            <li key={index}>
              <code>{where}</code> {message}
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}

export function Field(
  { label, hint, name, children }: {
    label: string;
    hint?: string;
    /** What the form's `fieldOf` calls it. */
    name?: string;
    children: ComponentChildren;
  },
): JSX.Element {
  const all = useContext(Faults);
  const faults = name === undefined ? undefined : all.get(name);
  return (
    <label class={faults ? "field faulty" : "field"}>
      {label}
      {hint && <span class="hint">{hint}</span>}
      {faults && isValidElement(children)
        ? cloneElement(children, { "aria-invalid": true })
        : children}
      {faults?.map(({ where, message }, index) => (
        <span key={index} class="fault">
          {/\bline \d+$/.exec(where)?.[0].replace(/^l(.*)/, "L$1: ")}
          {message}
        </span>
      ))}
    </label>
  );
}

export function RunnerNotice(): JSX.Element {
  return (
    <p class="notice note">
      <strong>A browser cannot run a command.</strong> A <code>command</code>{" "}
      rule needs a runner on a real machine. Name one in the rule as{" "}
      <code>runner</code>, or post with{" "}
      <code>guildhall post --wait</code>. Work that nobody runs ends unverified.
    </p>
  );
}
