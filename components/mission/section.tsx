import type { ComponentChildren, JSX } from "preact";

/** A part of the mission's page. Its id is a link's target, and keeps it in place as others come. */
export function Section(
  { title, children }: { title: string; children: ComponentChildren },
): JSX.Element {
  return (
    <section id={title.toLowerCase()} class="stack">
      <h2>{title}</h2>
      {children}
    </section>
  );
}

/** One entry of a `<dl class="facts">`. */
export function Definition(
  { term, children }: { term: string; children: ComponentChildren },
): JSX.Element {
  return (
    <div>
      <dt>{term}</dt>
      <dd>{children}</dd>
    </div>
  );
}
