import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { eventAddress } from "../components/addresses.ts";
import { chapterOf } from "../components/scene/chapters.ts";
import { Road } from "../components/scene/road.tsx";
import { sceneAt } from "../components/scene/scene.ts";
import type { Script } from "../components/scene/script.ts";
import { Stage } from "../components/scene/stage.tsx";

const BEAT_MS = 1500;
/** A live scene that is this many beats behind hurries. */
const BEHIND = 3;

const ICONS = {
  Play: "M7 4v16l13-8z",
  Pause: "M6 4h4v16H6zm8 0h4v16h-4z",
  Replay: "M12 2v3a8 8 0 1 1-8 8h3a5 5 0 1 0 5-5v3L6 6.5z",
  "Step back": "M6 5h3v14H6zm13 0v14l-9-7z",
  "Step forward": "M15 5h3v14h-3zM5 5v14l9-7z",
};

interface Playhead {
  readonly position: number;
  readonly mode: "paused" | "playing" | "following";
}

interface Props {
  /** A live page hands in a longer one as events come. */
  readonly script: Script;
  /** The event to open at. Without it, the newest. */
  readonly event?: number;
}

/** Plays a mission. Links elsewhere on the page steer it, by `data-event` and `data-replay`. */
export default function Scene({ script, event }: Props): JSX.Element {
  const { beats, cast, mission } = script;
  const last = beats.length - 1;
  const closed = beats[last]!.fact.type === "closed";
  // A role's start only follows from what an event is about, so a link stops short of it.
  const positionOf = (wanted: number): number =>
    Math.max(0, beats.findLastIndex(({ seq, fact }) => seq <= wanted && fact.type !== "started"));
  const [playhead, setPlayhead] = useState<Playhead>({
    position: event === undefined ? last : positionOf(event),
    mode: closed || event !== undefined ? "paused" : "following",
  });
  const { mode } = playhead;
  const [awake, setAwake] = useState(false);
  const root = useRef<HTMLElement>(null);
  const position = Math.min(playhead.position, last);
  const ended = closed && position === last;
  const moving = mode !== "paused" && !ended;
  const go = (to: number, how: typeof mode = "paused"): void =>
    setPlayhead({ position: Math.max(0, Math.min(last, to)), mode: how });
  // Whoever goes to the end wants the newest, and more of it may be on its way.
  const seek = (to: number): void => go(to, to >= last && !closed ? "following" : "paused");

  useEffect(() => {
    if (!moving || position === last) return;
    const hurried = mode === "following" && last - position > BEHIND;
    // An effect is cleaned up only after the next paint, so this can fire once the reader has moved.
    const advance = (now: Playhead): Playhead =>
      now === playhead ? { position: position + 1, mode } : now;
    const timer = setTimeout(() => setPlayhead(advance), hurried ? BEAT_MS / 4 : BEAT_MS);
    return () => clearTimeout(timer);
  }, [playhead, position === last]);

  useEffect(() => {
    const steer = (click: MouseEvent): void => {
      const link = (click.target as Element).closest<HTMLAnchorElement>(
        "a[data-event], a[data-replay]",
      );
      if (!link || click.ctrlKey || click.metaKey || click.shiftKey) return;
      click.preventDefault();
      if (link.dataset.event) {
        go(positionOf(Number(link.dataset.event)));
        history.replaceState(null, "", link.href);
      } else go(0, "playing");
      root.current!.scrollIntoView({ block: "nearest" });
      root.current!.focus({ preventScroll: true });
    };
    document.addEventListener("click", steer);
    setAwake(true);
    return () => document.removeEventListener("click", steer);
  }, [script]);

  const beat = beats[position]!;
  const scene = sceneAt(script, position);
  const control = (name: keyof typeof ICONS, act: () => void, kind = ""): JSX.Element => (
    <button
      type="button"
      class={kind}
      aria-label={name}
      title={name}
      disabled={!awake}
      onClick={act}
    >
      <svg viewBox="0 0 24 24" aria-hidden="true">
        <path d={ICONS[name]} />
      </svg>
    </button>
  );
  return (
    <section
      id="scene"
      class={moving ? "theatre" : "theatre still"}
      aria-label="The scene"
      tabIndex={-1}
      ref={root}
    >
      <Stage script={script} scene={scene} beat={beat} shape="wide" />
      <Stage script={script} scene={scene} beat={beat} shape="tall" />
      {scene.towers.length > 0 && <Road towers={scene.towers} />}
      <div class="prompt">
        <div class="caption" aria-live={moving ? "off" : "polite"}>
          <p class="chapter">
            {chapterOf(beat.fact, script)} {script.drill && <span class="tag note">drill</span>}
          </p>
          <p class="line">
            {beat.line.map((part, place) =>
              place % 2 === 0 ? part : (
                <span key={place}>
                  <bdi>{cast[part]?.name ?? "An agent"}</bdi> <small>{cast[part]?.mark}</small>
                </span>
              )
            )}
          </p>
        </div>
        <div class="controls">
          {control("Step back", () => go(position - 1))}
          {control(
            moving ? "Pause" : ended ? "Replay" : "Play",
            () => go(ended ? 0 : position, moving ? "paused" : "playing"),
            "main",
          )}
          {control("Step forward", () => seek(position + 1))}
          <input
            type="range"
            aria-label="Moment in the mission"
            aria-valuetext={`Event ${beat.seq}: ${chapterOf(beat.fact, script)}`}
            max={last}
            value={position}
            disabled={!awake}
            onInput={({ currentTarget }) => seek(currentTarget.valueAsNumber)}
          />
          <a href={eventAddress(mission, beat.seq, `event-${beat.seq}`)}>Event {beat.seq}</a>
        </div>
      </div>
    </section>
  );
}
