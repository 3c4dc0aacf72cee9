import type { JSX } from "preact";
import { looksOf } from "../art/looks.ts";
import { Arms } from "../art/emblem.tsx";
import { counted } from "../measures.tsx";
import type { Bench, Scene, Verdict } from "./scene.ts";

/** How many rules a desk has room to show one by one. */
const GEMS = 7;
const MARKS: Readonly<Record<Verdict, string>> = {
  pass: "m-3 0 2 2.5 4-5",
  fail: "m-2.5-2.5 5 5m0-5-5 5",
  pending: "",
};

/** The notice on the wall, which becomes the pact, and takes each party's seal. */
export function Parchment({ pact }: Pick<Scene, "pact">): JSX.Element {
  const parties = pact?.parties ?? [];
  const columns = Math.max(4, Math.ceil(Math.sqrt(parties.length * 2.5)));
  const [pitch, rows] = [104 / columns, Math.ceil(parties.length / columns)];
  return (
    <g class={pact?.bound ? "parchment bound" : "parchment"}>
      <path d="M-44 0v-22M44 0v-22" stroke="#24140b" stroke-width="2" />
      <rect class="halo" x="-64" width="128" height="128" rx="4" />
      <rect x="-62" width="124" height="126" fill="#fbefd2" />
      <path d="M-68 0H68M-68 126H68" stroke="#c9964a" stroke-width="8" stroke-linecap="round" />
      <text class="title" y="29">{pact ? "The pact" : "Wanted"}</text>
      <text class="small" y="46">
        {pact ? pact.bound ? "sealed" : `draft ${pact.round}` : "a party"}
      </text>
      <path
        d={`M-44 57h88m-88 8h${pact ? 62 : "88m-88 8h70m-70 16h88m-88 8h88m-88 8h46"}`}
        stroke="#c9b184"
        stroke-width="2.5"
        stroke-linecap="round"
      />
      {parties.map((agent, index) => {
        const row = Math.floor(index / columns);
        const x = (index % columns - (Math.min(columns, parties.length - row * columns) - 1) / 2) *
          pitch;
        const y = 96 + (row - (rows - 1) / 2) * pitch;
        return (
          <g key={agent} transform={`translate(${x} ${y}) scale(${pitch / 26})`}>
            <circle r="10" fill="none" stroke="#a98c58" stroke-dasharray="3 3" />
            {pact!.signed.includes(agent) && (
              <g class="seal">
                <circle
                  r="11"
                  fill={looksOf(agent).shade}
                  stroke={looksOf(agent).shade}
                  stroke-width="3"
                  stroke-dasharray="0 5.76"
                  stroke-linecap="round"
                />
                <g transform="scale(.68)">
                  <Arms id={agent} />
                </g>
              </g>
            )}
          </g>
        );
      })}
    </g>
  );
}

/** The scales over the hearth, which swing while rules are being run. */
export function Scales({ weighing }: { weighing: boolean }): JSX.Element {
  return (
    <g transform="translate(0 -106)" class={weighing ? "scales weighing" : "scales"}>
      <path d="M-16 0q2-8 13-9v-50h6v50q11 1 13 9z" />
      <g transform="translate(0 -56)">
        <g class="balance">
          <path class="chains" d="M-31 0h62M-43 28-31 0l12 28m38 0L31 0l12 28" />
          <path d="M-46 28h30c-4 12-26 12-30 0zm62 0h30c-4 12-26 12-30 0z" />
          <circle r="6" />
        </g>
      </g>
    </g>
  );
}

export function BenchProp({ bench: { name, status, verdicts } }: { bench: Bench }): JSX.Element {
  const passed = verdicts.filter((verdict) => verdict === "pass").length;
  return (
    <g class={`bench ${status}`}>
      <ellipse cy="25" rx="66" ry="6" fill="#0004" />
      <path d="M-56-16H56v41H46v-6h-92v6h-10z" fill="#6d4023" />
      <path d="M-56-16H56v5H-56z" fill="#0003" />
      <rect x="-63" y="-22" width="126" height="8" rx="3" fill="#b57c44" />
      <text class="plate" y="1">{clipped(name, 14)}</text>
      {verdicts.length > GEMS
        ? <text class="tally" y="15">{passed} of {counted(verdicts.length, "rule")}</text>
        : verdicts.map((verdict, index) => (
          <g
            key={index}
            class={`gem ${verdict}`}
            transform={`translate(${(index - (verdicts.length - 1) / 2) * 14.5} 12)`}
          >
            <circle r="5.8" />
            <path d={MARKS[verdict]} />
          </g>
        ))}
      <path d="M-53-22v-3h4v-14h7v14h4v3z" fill="#fbefd2" />
      <g transform="translate(-45.5 -40)" class="wick">
        <circle cy="-5" r="14" fill="#ffc35c" opacity=".25" />
        <path class="flame" d="M0 0c-6-3-3-8 0-13 3 5 6 10 0 13z" fill="#ffd267" />
      </g>
      <g transform="translate(38 -22)">
        <path class="quill" d="M-4 0C-4-14 2-28 16-34 15-20 8-10-2-7z" fill="#fff8ea" />
        <g class="work">
          <rect x="-9" y="-32" width="25" height="32" rx="2" fill="#fbefd2" />
          <path d="M-4-25h15m-15 6h15m-15 6h8" stroke="#a98c58" stroke-width="2" />
          {status === "accepted" && (
            <g class="gem pass" transform="translate(13 -7) scale(1.4)">
              <circle r="5.8" />
              <path d={MARKS.pass} />
            </g>
          )}
        </g>
      </g>
    </g>
  );
}

/** The requester's chest, which holds the mission's points until it closes. */
export function Chest({ open }: { open: boolean }): JSX.Element {
  return (
    <g>
      <ellipse cy="25" rx="48" ry="6" fill="#0004" />
      {open
        ? (
          <path
            class="seal"
            d="M-35-6q2-10 12-9 6-9 16-4 8-7 16 0 12-4 16 5 9 0 10 8z"
            fill="#ffd267"
          />
        )
        : <path d="M-38-4c0-14 6-18 14-18h48c8 0 14 4 14 18z" fill="#96592c" />}
      <rect x="-38" y="-6" width="76" height="31" rx="3" fill="#6d4023" />
      <path
        d={`M-38-5h76M-24 25V${open ? -5 : -22}M24 25V${open ? -5 : -22}`}
        stroke="#d9a441"
        stroke-width="5"
      />
      <rect x="-7" y="-7" width="14" height="17" rx="3" fill="#f3cd77" />
      <path d="M0-1v5" stroke="#33211a" stroke-width="3.5" stroke-linecap="round" />
    </g>
  );
}

/** `text`, cut to about `most` letters' width. */
export function clipped(text: string, most: number): string {
  let width = 0;
  const letters = [...text];
  const kept = letters.filter((letter) =>
    (width += /[ -?[-ln-vx-~]/.test(letter) ? 1 : 1.6) <= most
  );
  return kept.length < letters.length ? `${kept.slice(0, -1).join("")}…` : text;
}
