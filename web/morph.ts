import { Idiomorph } from "idiomorph";

const FIELDS = "input:not([type=hidden]), textarea, option";

/**
 * Makes `shown`'s children equal to `wanted`'s, which it uses up. A node that can stay does, and
 * with it the reader's focus, selection and place. Elements with ids are paired by them.
 */
export function morph(shown: Element, wanted: Element): void {
  [shown, wanted].forEach(lendIslandsIds);
  Idiomorph.morph(shown, [...wanted.childNodes], {
    morphStyle: "innerHTML",
    callbacks: { beforeNodeMorphed, beforeAttributeUpdated },
  });
  for (const island of islandsIn(shown)) island.removeAttribute("id");
}

/** An island has no id of its own, and must be paired only with its like, in the same place. */
function lendIslandsIds(root: Element): void {
  const places = Map.groupBy(
    islandsIn(root),
    (island) => `${island.closest("[id]")?.id}/${island.dataset.island}`,
  );
  for (const [place, islands] of places) {
    islands.forEach((island, index) => island.id = `${place}/${index}`);
  }
}

function islandsIn(root: Element): HTMLElement[] {
  return [...root.querySelectorAll<HTMLElement>("[data-island]")];
}

function beforeNodeMorphed(shown: Node, wanted: Node): boolean {
  if (!(shown instanceof HTMLElement && shown.dataset.island)) return !shown.isEqualNode(wanted);
  // An island draws itself, from the props that it is given here.
  const { props } = (wanted as HTMLElement).dataset;
  if (shown.dataset.props !== props) shown.dataset.props = props;
  return false;
}

/** Whether a card is open, and what a field holds, is the reader's choice. */
function beforeAttributeUpdated(name: string, element: Element): boolean {
  return name !== "open" && !(/^(value|checked|selected)$/.test(name) && element.matches(FIELDS));
}
