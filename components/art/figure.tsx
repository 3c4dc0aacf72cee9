import type { JSX } from "preact";
import { Arms } from "./emblem.tsx";
import { type Looks, looksOf, pick } from "./looks.ts";

const BRASS = "#d9a441";
const SHELL = "#f3e6cf";

/** A wizard's hat, a hood, a plumed helm, a feathered cap, an aerial, horns and a beret. */
const HEADWEAR: readonly ((looks: Looks) => JSX.Element)[] = [
  ({ cloth, shade, metal }) => (
    <>
      <path d="M-19-96c6-12 9-30 22-37 8-3 16 2 19 9-5-3-9-2-11 1 1 10 5 19 8 27z" fill={cloth} />
      <path d="M-17-101q17 4 34 0l2 6h-38z" fill={metal} />
      <path d="M-34-90q4-8 34-8t34 8q-34 4-68 0z" fill={shade} />
    </>
  ),
  ({ cloth, shade }) => (
    <>
      <path
        d="M2-116C-16-108-30-94-30-74q0 18 18 21-11-7-11-21 0-17 23-21 23 4 23 21 0 14-11 21 18-3 18-21c0-18-14-27-28-42z"
        fill={cloth}
      />
      <path d="M2-116c14 15 28 24 28 42q0 18-18 21 11-7 11-21 0-17-23-21z" fill={shade} />
    </>
  ),
  ({ cloth }) => (
    <>
      <path d="M-3-104c-3-20 22-25 31-8-10-4-19-1-23 9z" fill={cloth} />
      <path d="M-26-68v-14c0-32 52-32 52 0v14l-6-4v-15h-40v15z" fill="#b9c2c9" />
      <path d="M0-106c13 0 26 8 26 24v14l-6-4v-15H0z" fill="#929ea8" />
      <path d="M-26-92h52v5H3l-3 7-3-7h-23z" fill={BRASS} />
    </>
  ),
  ({ cloth, shade, metal }) => (
    <>
      <path d="M10-100c2-14 10-24 23-27-1 13-8 23-19 30z" fill={metal} />
      <path d="M-23-91c4-12 14-20 26-21 10 3 18 11 20 21z" fill={cloth} />
      <path d="M-33-87q28-7 58-14l2 14q-30-3-60 0z" fill={shade} />
    </>
  ),
  ({ cloth, metal }) => (
    <>
      <path d="M0-98v-14" stroke={BRASS} stroke-width="3" />
      <circle cy="-116" r="6" fill={metal} />
      <path d="M-23-88c3-17 43-17 46 0q-23-5-46 0z" fill={cloth} />
      <circle cy="-95" r="3.5" fill={metal} />
    </>
  ),
  ({ shade }) => (
    <>
      <path
        d="M-20-90c-14-2-19-14-15-27 3 9 9 14 19 15zm40 0c14-2 19-14 15-27-3 9-9 14-19 15z"
        fill="#fff3dc"
      />
      <path d="M-24-88c1-24 47-24 48 0z" fill={shade} />
      <path d="M-25-92h50v6h-50zm22-14h6v15h-6z" fill={BRASS} />
    </>
  ),
  ({ cloth, shade, metal }) => (
    <>
      <path d="M-22-90c-20-10 2-22 26-21 26 1 32 16 18 21z" fill={cloth} />
      <path d="M-23-94q23-5 46 0v6q-23-4-46 0z" fill={shade} />
      <circle cx="13" cy="-99" r="4.5" fill={metal} />
    </>
  ),
];

/** An agent as a cloaked automaton. It stands on the origin, and is about 120 units tall. */
export function Figure({ id }: { id: string }): JSX.Element {
  const looks = looksOf(id);
  const { cloth, shade, metal } = looks;
  return (
    <g class="figure">
      <path d="M-17 0q0-9 13-9v9zM17 0Q17-9 4-9v9z" fill="#33211a" />
      <path d="M-16-56C-28-44-31-22-32-6q32 6 64 0c-1-16-4-38-16-50z" fill={shade} />
      <path d="M-13-56c-6 14-8 34-8 51q21 3 42 0c0-17-2-37-8-51z" fill={cloth} />
      <path d="M-21-10q21 3 42 0v5q-21 3-42 0z" fill={metal} />
      <g transform="translate(0 -35) scale(.85)">
        <Arms id={id} />
      </g>
      {[-1, 1].map((side) => (
        <g key={side} transform={`scale(${side} 1)`}>
          <g class={side > 0 ? "arm right" : "arm"}>
            <path
              d="M19-48q9 7 10 18"
              fill="none"
              stroke={cloth}
              stroke-width="10"
              stroke-linecap="round"
            />
            <circle cx="29.5" cy="-25" r="5.5" fill={SHELL} />
          </g>
        </g>
      ))}
      <path d="M-19-57h38q-2 10-19 11-17-1-19-11z" fill={metal} />
      <g class="head">
        <path
          d="M-27-81h54v13h-54z"
          fill={BRASS}
          stroke={BRASS}
          stroke-width="2"
          stroke-linejoin="round"
        />
        <rect x="-23" y="-98" width="46" height="44" rx="17" fill={SHELL} />
        <rect x="-18" y="-85" width="36" height="23" rx="11" fill="#2b1b17" />
        <path class="eyes" d="M-7.5-76v5m15-5v5" />
        <path class="eyes shut" d="M-12-73q4 3 8 0m8 0q4 3 8 0" />
        <path class="eyes glad" d="M-12-71q4-7 8 0m8 0q4-7 8 0" />
        {pick(HEADWEAR, looks.headwear)(looks)}
      </g>
    </g>
  );
}

/** A figure by itself, in an alcove. */
export function Portrait({ id, asleep }: { id: string; asleep?: boolean }): JSX.Element {
  return (
    <svg
      class={asleep ? "portrait fallen" : "portrait"}
      viewBox="-62 -150 124 162"
      aria-hidden="true"
    >
      <path class="alcove" d="M-60 10v-98a60 60 0 0 1 120 0v98z" />
      <ellipse rx="38" ry="5" fill="#0003" />
      <Figure id={id} />
    </svg>
  );
}
