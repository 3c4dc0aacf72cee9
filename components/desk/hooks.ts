import { useEffect, useState } from "preact/hooks";

/** The newest value that `observe` has told of. The server, and the first render, get `initial`. */
export function useObserved<T>(
  observe: (listener: (value: T) => void) => () => void,
  initial: T,
): T {
  const [value, setValue] = useState(initial);
  useEffect(() => observe(setValue), []);
  return value;
}

/** False on the server, so that a control that needs script is off until it has some. */
export function useAwake(delayMs = 0): boolean {
  const [awake, setAwake] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setAwake(true), delayMs);
    return () => clearTimeout(timer);
  }, []);
  return awake;
}

/** Whether the tab is in view. False on the server. */
export function useVisible(): boolean {
  const [visible, setVisible] = useState(false);
  useEffect(() => {
    const look = (): void => setVisible(!document.hidden);
    look();
    document.addEventListener("visibilitychange", look);
    return () => document.removeEventListener("visibilitychange", look);
  }, []);
  return visible;
}

/** Text that is being typed. It outlasts its form and a reload, for as long as the tab is open. */
export function useKeptText(key: string): [string, (text: string) => void] {
  const [typed, setTyped] = useState<Readonly<Record<string, string>>>({});
  const keep = (text: string): void => {
    setTyped({ [key]: text });
    inTabStorage((kept) => text ? kept.setItem(key, text) : kept.removeItem(key));
  };
  return [typed[key] ?? inTabStorage((kept) => kept.getItem(key)) ?? "", keep];
}

/** A browser may refuse storage, or have no room in it. The text then lasts as long as its form. */
function inTabStorage<T>(use: (storage: Storage) => T): T | undefined {
  try {
    return use(sessionStorage);
  } catch {
    return undefined;
  }
}
