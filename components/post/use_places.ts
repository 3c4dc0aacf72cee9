import type { RefObject } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Message } from "./messages.ts";
import { focusPlace, labelOf, placeIn, reveal } from "./place.tsx";

/** A message, with the place on the page that shows it. */
export interface Placed extends Message {
  readonly place: string;
  readonly label: string;
}

/** Finds for each message the nearest place that is drawn. The YAML's is the place of all the rest. */
export function usePlaces(
  root: RefObject<HTMLElement>,
  messages: readonly Message[],
  isYaml: boolean,
): readonly Placed[] {
  const [placed, setPlaced] = useState<readonly Placed[]>([]);
  useLayoutEffect(() => {
    setPlaced(messages.map((message) => {
      const { where, line } = message;
      const element = placeIn(root.current!, where) ??
        (!isYaml && /^(?:inputs|sealed)\b/.test(where) ? placeIn(root.current!, "files") : null);
      if (!element) {
        const label = `YAML${line ? `, line ${line}` : ""}`;
        return { ...message, message: message.ofYaml ?? message.message, place: "yaml", label };
      }
      reveal(element);
      return { ...message, place: element.dataset.place!, label: labelOf(element) || "The work" };
    }));
  }, [messages, isYaml]);
  return placed;
}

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
