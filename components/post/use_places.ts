import type { RefObject } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import type { Message } from "./messages.ts";
import { labelOf, placeIn, reveal } from "./place.tsx";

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
