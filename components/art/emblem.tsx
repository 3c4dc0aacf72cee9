import type { JSX } from "preact";
import { looksOf, pick } from "./looks.ts";

const SHIELD = "M-10-11h20V0c0 6-5 10-10 12-5-2-10-6-10-12z";

const DIVISIONS = [
  "M0-11h10V0c0 6-5 10-10 12z",
  "M-10 0h20c0 6-5 10-10 12-5-2-10-6-10-12z",
  "M0-11h10V0H0zM-10 0H0v12c-5-2-10-6-10-12z",
  "M-10-11h20L0 12z",
  "M-10 0 0-8 10 0c0 6-5 10-10 12-5-2-10-6-10-12z",
  "M-10-11h20V0L7.4 6.4z",
];

/** A star, a tower, a moon, a bolt, a cross, a crown, a lozenge, a key, a tree and a cup. */
const CHARGES = [
  "m0-7.5 1.9 4.6 4.9.4-3.7 3.2 1.1 4.8L0 2.9l-4.2 2.6L-3.1.7l-3.7-3.2 4.9-.4z",
  "M-5-7h2.4v2h1.4v-2h2.4v2h1.4v-2H5v4L3.5-2v7h-2V2h-3v3h-2v-7L-5-3z",
  "M2-6.7A6 6 0 1 0 5.7 2 5 5 0 0 1 2-6.7z",
  "M2-8-5 1h4l-1 6 7-9H1z",
  "M-2.5-7h5L1.2-2 6-3.3v5L1.2.4l1.3 5.4h-5L-1.2.4-6 1.7v-5L-1.2-2z",
  "m-6.5-5 3.5 3 3-5 3 5 3.5-3L5 4H-5z",
  "m0-8 6 7.5L0 7l-6-7.5zm0 4.5-2.4 3L0 2.5l2.4-3z",
  "M-1.1-1a3.6 3.6 0 1 1 2.2 0v2.5H4v2H1.1v1H4v2h-5.1zM0-5.8a1.4 1.4 0 1 0 .1 0z",
  "m0-8 4 5.5H2L6 3H1.2v3.5h-2.4V3H-6l4-5.5h-2z",
  "M-5.5-6.5h11C5.5-2 3.5 0 1 .5v3l3 2h-8l3-2v-3C-3.5 0-5.5-2-5.5-6.5z",
];

/** An agent's arms, centred on the origin and 24 units high, for use inside a drawing. */
export function Arms({ id }: { id: string }): JSX.Element {
  const { cloth, shade, metal, division, charge } = looksOf(id);
  return (
    <>
      <path d={SHIELD} fill={cloth} />
      <path d={pick(DIVISIONS, division)} fill={shade} />
      <path d={pick(CHARGES, charge)} fill={metal} fill-rule="evenodd" />
      <path d={SHIELD} fill="none" stroke="#d9a441" stroke-width="1.4" stroke-linejoin="round" />
    </>
  );
}

export function Emblem({ id }: { id: string }): JSX.Element {
  return (
    <svg class="emblem" viewBox="-11 -12 22 25" aria-hidden="true">
      <Arms id={id} />
    </svg>
  );
}
