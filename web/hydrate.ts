import { type ComponentType, h, hydrate, render } from "preact";

type Loaders = Readonly<Record<string, () => Promise<{ default: ComponentType }>>>;

/**
 * In the browser: wakes each island that the server marked, with the props that it rendered. A live
 * update may add an island, or change its props.
 */
export function hydrateIslands(loaders: Loaders): void {
  // Zod would try `eval` as its first schema loads, which the pages' policy refuses and reports.
  Object.assign(globalThis, { __zod_globalConfig: { jitless: true } });

  const servedWith = new WeakMap<Element, string>();
  const drawnWith = new WeakMap<Element, string>();
  const wake = async (root: HTMLElement): Promise<void> => {
    const { default: island } = await loaders[root.dataset.island!]!();
    const [props, earlier] = [root.dataset.props!, drawnWith.get(root)];
    if (props === earlier) return;
    drawnWith.set(root, props);
    const element = h(island, JSON.parse(props));
    if (earlier !== undefined) return render(element, root);
    // Hydrating keeps the markup as it is, so it must be given the props that the markup came from.
    hydrate(h(island, JSON.parse(servedWith.get(root)!)), root);
    if (props !== servedWith.get(root)) render(element, root);
  };
  const wakeAll = (): void => {
    for (const root of document.querySelectorAll<HTMLElement>("[data-island]")) {
      if (!servedWith.has(root)) servedWith.set(root, root.dataset.props!);
      if (drawnWith.get(root) !== root.dataset.props) wake(root);
    }
  };
  wakeAll();
  new MutationObserver(wakeAll)
    .observe(document.body, { subtree: true, childList: true, attributeFilter: ["data-props"] });
}
