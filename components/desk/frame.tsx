import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

/** The desk's card. When a finished form takes the focus away with it, the card gets the focus. */
export function DeskFrame(
  { caption, due, children }: { caption: string; due?: boolean; children: ComponentChildren },
): JSX.Element {
  const card = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    const root = card.current!;
    let focused: Element | undefined;
    root.addEventListener("focusin", ({ target }) => focused = target as Element);
    // A control that is being removed may lose the focus first, so the look comes a moment later.
    root.addEventListener("focusout", () =>
      setTimeout(() => {
        if (focused?.isConnected && focused !== document.activeElement) focused = undefined;
      }));
    const removals = new MutationObserver(() => {
      if (focused?.isConnected === false && document.activeElement === document.body) root.focus();
    });
    removals.observe(root, { childList: true, subtree: true });
    return () => removals.disconnect();
  }, []);
  return (
    <section
      ref={card}
      class={`card stack desk ${due ? "due" : ""}`}
      aria-label="Your desk"
      tabIndex={-1}
    >
      <p class="eyebrow" role="status">Your desk · {caption}</p>
      {children}
    </section>
  );
}
