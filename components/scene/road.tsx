import type { JSX } from "preact";
import type { Tower } from "./scene.ts";

/** The road out of the hall, with a tower for each step. A tower shows its site's newest statement. */
export function Road({ towers }: { towers: readonly Tower[] }): JSX.Element {
  return (
    <ol class="road" aria-label="The sites">
      {towers.map(({ name, kind, effect, asked, stuck }) => (
        <li key={name} class={`${stuck ? "stuck" : effect ?? ""} ${asked ? "asked" : ""}`}>
          <svg viewBox="0 0 96 72" aria-hidden="true">
            <path class="pole" d="M48 26V2" />
            <path class="flag" d="M49 2h19l-5 5.5 5 5.5H49z" />
            <path class="walls" d="M31 72l3-36h-4V24h8v5h6v-5h8v5h6v-5h8v12h-4l3 36z" />
            <path class="arch" d="M41 72V57a7 7 0 0 1 14 0v15zm5-26v-5a2 2 0 0 1 4 0v5z" />
            {kind === "irreversible" && (
              <path class="bars" d="M44.5 51v21m7-21v21M41 58h14m-14 7h14" />
            )}
            <g class="courier">
              <path d="M10 72q0-17 8-17t8 17z" />
              <circle cx="18" cy="50" r="6" />
              <rect x="21" y="58" width="9" height="7" rx="1" />
            </g>
          </svg>
          <b>{name}</b>
          <span>
            {stuck && !asked && "still "}
            {asked ? `${asked}…` : effect ?? (kind === "irreversible" ? "no return" : kind)}
          </span>
        </li>
      ))}
    </ol>
  );
}
