import { type ComponentChildren, type ComponentType, createContext, h, options } from "preact";
import { useContext } from "preact/hooks";

/** Every island's module, by its path under `islands/`. The default export is the island. */
export type Islands = Readonly<Record<string, { readonly default: (props: never) => unknown }>>;

type Props = Record<string, unknown>;

/** Set while a page renders, to hear of its islands. Unset inside one, which hydrates as a whole. */
export const IslandListener = createContext<(() => void) | undefined>(undefined);

const wrappers = new Map<unknown, ComponentType<Props>>();

const earlierHook = options.vnode;
// Swapping the type as each element is made is what lets a route import an island plainly.
options.vnode = (vnode) => {
  const wrapper = wrappers.get(vnode.type);
  if (wrapper) vnode.type = wrapper as typeof vnode.type;
  earlierHook?.(vnode);
};

/** From now on, each of `islands` renders inside an element that tells the browser how to wake it. */
export function registerIslands(islands: Islands): void {
  for (const [file, { default: island }] of Object.entries(islands)) {
    const Unwrapped = (props: Props): ComponentChildren =>
      island(props as never) as ComponentChildren;
    wrappers.set(island, (props) => {
      const listener = useContext(IslandListener);
      if (!listener) return h(Unwrapped, props);
      listener();
      return h(
        "div",
        { "data-island": file, "data-props": serialize(file, props) },
        h(IslandListener.Provider, { value: undefined }, h(Unwrapped, props)),
      );
    });
  }
}

/** Throws on what JSON would change in silence, since the browser would then render otherwise. */
function serialize(file: string, props: Props): string {
  return JSON.stringify(props, function (this: Props, key: string, value: unknown): unknown {
    if (isJson(this[key])) return value;
    throw new TypeError(`Cannot pass "${key}" to the island ${file}: props must be JSON`);
  });
}

function isJson(value: unknown): boolean {
  if (value === null || value === undefined || Array.isArray(value)) return true;
  if (typeof value === "object") return Object.getPrototypeOf(value) === Object.prototype;
  return typeof value === "string" || typeof value === "boolean" || Number.isFinite(value);
}
