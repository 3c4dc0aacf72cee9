import type { RefObject } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { focusPlace } from "./place.tsx";

/**
 * Keeps the keyboard's place through a change. What a `data-adds` button has added gets the focus,
 * and a control that has gone leaves it with the nearest place that remains.
 */
export function useKeptFocus(root: RefObject<HTMLElement>): void {
  const before = useRef<{ focused: Element | null; around: HTMLElement[]; siblings: number }>();
  const holderOf = (button: Element): Element => button.parentElement!.parentElement!;
  const groupsBeside = (button: Element): NodeListOf<HTMLElement> =>
    holderOf(button).querySelectorAll(":scope > .group");
  const focused = document.activeElement;
  const around = [...root.current?.querySelectorAll<HTMLElement>("[data-place]") ?? []]
    .filter((place) => place.contains(focused));
  const adds = focused?.matches("[data-adds]");
  before.current = { focused, around, siblings: adds ? groupsBeside(focused!).length : Infinity };
  useLayoutEffect(() => {
    const { focused, around, siblings } = before.current!;
    if (!focused?.isConnected) {
      const place = around.findLast(({ isConnected }) => isConnected);
      (place?.hasAttribute("tabindex")
        ? place
        : place?.querySelector<HTMLElement>("input, textarea"))
        ?.focus({ preventScroll: true });
    } else if (siblings < Infinity) {
      const added = groupsBeside(focused)[siblings];
      if (added) focusPlace(added);
    }
  });
}
