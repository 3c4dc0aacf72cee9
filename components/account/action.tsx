import { type ComponentChildren, createContext, type JSX } from "preact";
import { useContext } from "preact/hooks";

/** The sign-in's token, which each of the account's forms sends back. */
export const FormToken = createContext("");

interface Props {
  /** What the route is to do. */
  readonly name: string;
  readonly label: string;
  readonly kind?: string;
  /** Fields that the person does not fill in. */
  readonly given?: Readonly<Record<string, string>>;
  /** Whom it is about, for a button that is one of many with its label. */
  readonly about?: string;
  readonly children?: ComponentChildren;
}

/** One of the account's forms. It works without JavaScript. */
export function Action({ name, label, kind, given, about, children }: Props): JSX.Element {
  return (
    <form method="post" action="/account" class="row">
      {Object.entries({ csrf: useContext(FormToken), ...given }).map(([field, value]) => (
        <input key={field} type="hidden" name={field} value={value} />
      ))}
      {children}
      <button
        type="submit"
        class={kind}
        name="do"
        value={name}
        aria-label={about && `${label}: ${about}`}
      >
        {label}
      </button>
    </form>
  );
}

/** An action that cannot be undone. Its button shows only beside what it would do. */
export function FinalAction(
  { label, children, ...action }: Omit<Props, "kind"> & { about: string },
): JSX.Element {
  return (
    <details class="final">
      <summary aria-label={`${label} ${action.about}`}>{label}</summary>
      <Action {...action} label={`${label} for good`} kind="danger small">
        <p class="hint whole">{children}</p>
      </Action>
    </details>
  );
}
