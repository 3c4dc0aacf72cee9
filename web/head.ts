import { type ComponentChildren, createContext } from "preact";
import { useContext } from "preact/hooks";

/** What the page being rendered has asked to put in the document's head. */
export const HeadElements = createContext<ComponentChildren[] | undefined>(undefined);

/** Moves its children to the end of the document's `<head>`. */
export function Head({ children }: { children: ComponentChildren }): null {
  useContext(HeadElements)?.push(children);
  return null;
}
