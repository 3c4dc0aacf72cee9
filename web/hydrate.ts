import { type ComponentType, h, hydrate } from "preact";

type Loaders = Readonly<Record<string, () => Promise<{ default: ComponentType }>>>;

/** In the browser: wakes each island that the server marked, with the props that it rendered. */
export function hydrateIslands(loaders: Loaders): void {
  for (const root of document.querySelectorAll<HTMLElement>("[data-island]")) {
    const { island, props } = root.dataset;
    loaders[island!]!().then((module) => hydrate(h(module.default, JSON.parse(props!)), root));
  }
}
