import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { offerTools } from "../client/browser/offer_tools.ts";
import { loadIdentity, observe, page } from "../client/browser/page.ts";
import { Emblem } from "../components/art/emblem.tsx";
import { useAwake, useObserved } from "../components/desk/hooks.ts";
import type DeskPanel from "./desk_panel.tsx";

/** Says who this browser is, and offers the tools. All that needs the client loads on first use. */
export default function DeskBadge({ webmcp }: { webmcp: boolean }): JSX.Element {
  const { agent, tools, signed, actions } = useObserved(observe, page);
  const [open, setOpen] = useState(false);
  const [panel, setPanel] = useState<{ default: typeof DeskPanel }>();
  const root = useRef<HTMLDivElement>(null);
  const isNeeded = open || actions.length > 0;

  // A page whose tools cannot be offered is still a whole page.
  useEffect(
    () => void loadIdentity().then(() => webmcp ? offerTools() : undefined).catch(() => {}),
    [],
  );
  useEffect(() => {
    if (isNeeded) import("./desk_panel.tsx").then(setPanel, () => setOpen(false));
  }, [isNeeded]);
  useEffect(() => {
    if (!open) return;
    const stop = new AbortController();
    addEventListener("pointerdown", (event) => {
      if (!event.composedPath().includes(root.current!)) setOpen(false);
    }, stop);
    addEventListener("keydown", ({ key }) => {
      if (key !== "Escape") return;
      setOpen(false);
      root.current!.querySelector("button")!.focus();
    }, stop);
    return () => stop.abort();
  }, [open]);

  const differs = signed === false || (tools?.differences.length ?? 0) > 0;
  return (
    <div class="desk-badge" ref={root}>
      <button
        type="button"
        hidden={!useAwake()}
        aria-expanded={open}
        onClick={() => setOpen(!open)}
      >
        {agent && <Emblem id={agent.id} />}
        {agent ? <bdi>{agent.name}</bdi> : <span class="nobody">No browser agent</span>}
        {agent?.revoked && <span class="revoked">Revoked</span>}
        {tools && (
          <span class={`tool-state ${differs ? "amber" : "green"}`}>
            {differs ? "Tools differ" : `${tools.count} tools`}
          </span>
        )}
      </button>
      {panel && <panel.default open={open} />}
    </div>
  );
}
