import type { ComponentChildren, JSX } from "preact";
import { useId } from "preact/hooks";
import { formatPath } from "../../protocol/parse.ts";
import { addInput } from "./changes.ts";
import { type Path, topOf } from "./draft.ts";
import { useForm } from "./form_context.ts";
import type { Message } from "./messages.ts";
import { HIT_NAMES, waive } from "./waive.ts";
import { isWithin } from "./yaml_lines.ts";

// An element with `data-place` shows the messages about that place of the mission, and about any
// place inside it that has no element of its own. `data-label` is what the page calls it.

/** What ties a control to its label, its hint and its messages. */
export interface ControlProps {
  readonly id: string;
  readonly "aria-describedby": string;
  readonly "aria-invalid": boolean;
}

export interface Labelled {
  readonly path: Path;
  readonly label: string;
  readonly hint?: string;
}

/** One control, with its label above it and its messages below. */
export function Control(
  { path, label, hint, children }: Labelled & { children(props: ControlProps): JSX.Element },
): JSX.Element {
  const [id, place] = [useId(), formatPath(path)];
  const isInvalid = useForm().messages.get(place)?.some(({ isRemark }) => !isRemark) ?? false;
  return (
    <div class="field" data-place={place} data-label={label}>
      <label for={id}>{label}</label>
      {children({ id, "aria-describedby": `${id}-about`, "aria-invalid": isInvalid })}
      <div id={`${id}-about`} class="about">
        <Messages place={place} />
        {hint && <p class="hint">{hint}</p>}
      </div>
    </div>
  );
}

/** Several controls that make up one place. */
export function Group(
  { path, label, hint, kind, action, children }: Labelled & {
    kind: string;
    /** A button beside the heading. */
    action?: ComponentChildren;
    children: ComponentChildren;
  },
): JSX.Element {
  const [id, place] = [useId(), formatPath(path)];
  return (
    <div
      class={`group ${kind}`}
      role="group"
      aria-labelledby={id}
      tabIndex={-1}
      data-place={place}
      data-label={label}
    >
      <div class="group-head">
        <bdi id={id} class="group-name">{label}</bdi>
        {action}
        {hint && <p class="hint">{hint}</p>}
      </div>
      <Messages place={place} />
      {children}
    </div>
  );
}

export function Messages({ place }: { place: string }): JSX.Element {
  const messages = useForm().messages.get(place) ?? [];
  return (
    <>
      {messages.map((message, index) => (
        <div key={index} class={`message ${message.isRemark ? "remark" : "fault"}`}>
          <p>
            {place === "yaml" && message.line && `Line ${message.line}: `}
            {message.message}
          </p>
          <Cure {...{ message, place }} />
        </div>
      ))}
    </>
  );
}

function Cure({ message, place }: { message: Message; place: string }): JSX.Element | null {
  const { edit, change, showYaml } = useForm();
  const { cure, where, line } = message;
  const button = (label: string, run: () => void): JSX.Element => (
    <button type="button" class="small" onClick={run}>{label}</button>
  );
  if (!cure) {
    const isOwn = isWithin(where, place) && /^(\[\d+\])?$/.test(where.slice(place.length));
    if (isOwn && !/^Unknown (?:field|rule)/.test(message.message)) return null;
    return button("Show it in the YAML", () => showYaml(line ?? 1));
  }
  if ("waive" in cure) {
    const label = `These ${HIT_NAMES[cure.waive.kind]} may be public`
      .replace(/^These (?=.* data )/, "This ");
    return button(label, () => edit((editor) => waive(editor, cure.waive)));
  }
  if ("use" in cure) {
    return button("Make it an input", () => edit((editor) => addInput(editor, cure.use)));
  }
  return button("Keep the example's data", () =>
    change(({ files }) => ({
      files: files.map((file) => topOf(file) === cure.keep ? { ...file, example: "kept" } : file),
    })));
}

export function RemoveButton({ what, run }: { what: string; run(): void }): JSX.Element {
  return (
    <button type="button" class="small remove" aria-label={`Remove ${what}`} onClick={run}>
      Remove
    </button>
  );
}

/** The element under `root` that shows the messages about `where`. */
export function placeIn(root: Element, where: string): HTMLElement | undefined {
  return [...root.querySelectorAll<HTMLElement>("[data-place]")]
    .filter(({ dataset }) => isWithin(where, dataset.place!))
    .sort((a, b) => a.dataset.place!.length - b.dataset.place!.length).at(-1);
}

/** A place as the page names it: `Role cleaner › clean.csv › Table rule › Key`. */
export function labelOf(place: HTMLElement): string {
  const parent = place.parentElement!.closest<HTMLElement>("[data-label]");
  return [parent && labelOf(parent), place.dataset.label].filter(Boolean).join(" › ");
}

/** Opens whatever hides `element`. */
export function reveal(element: Element): void {
  const details = element.parentElement!.closest("details");
  if (!details) return;
  details.open = true;
  reveal(details);
}

export function focusPlace(place: HTMLElement): void {
  reveal(place);
  const control = place.hasAttribute("tabindex")
    ? place
    : place.querySelector<HTMLElement>("input, select, textarea, button");
  control?.focus({ preventScroll: true });
  place.scrollIntoView({ block: place.offsetHeight > innerHeight / 2 ? "start" : "center" });
}
