import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { useVisible } from "../components/desk/hooks.ts";
import { type Connection, follow, poll, type Stream } from "../components/live/follow.ts";

const WORDS = {
  live: "Live",
  reconnecting: "Reconnecting",
  closed: "The mission has closed",
  paused: "Paused",
} as const;

/** Keeps the page current: by a mission's `stream` if there is one, or else by asking again. */
export default function Live(props: { stream?: Stream }): JSX.Element {
  const stream = useRef(props.stream).current;
  const [connection, setConnection] = useState<Connection>();
  const [paused, setPaused] = useState(false);
  const closed = connection === "closed";
  // A browser allows a host six connections, so tabs that nobody sees must give theirs back.
  const running = useVisible() && !paused && !closed;

  useEffect(() => {
    if (!running) return;
    const stop = new AbortController();
    if (stream) follow(stream, setConnection, stop.signal);
    else poll(setConnection, stop.signal);
    return () => stop.abort();
  }, [running]);

  const shown = paused ? "paused" : connection;
  return (
    <div class="connection">
      <span role="status" class={shown}>{shown && WORDS[shown]}</span>
      {connection && !closed && (
        <button
          type="button"
          class="small"
          onClick={() => setPaused(!paused)}
        >
          {paused ? "Resume updates" : "Pause updates"}
        </button>
      )}
    </div>
  );
}
