import type { JSX } from "preact";
import { type FloorPlan, transformOf } from "./floor_plan.ts";

const BANNERS = ["#8f2d1f", "#1f5f5a"];

/** The hall itself, which no event changes. `id` keeps its gradients apart from another drawing's. */
export function Room({ plan, id }: { plan: FloorPlan; id: string }): JSX.Element {
  const { width, height, horizon, posts, windows, hearth, seats } = plan;
  const middle = width / 2;
  const boards = Array.from({ length: 31 }, (_, index) => (index - 15) * 46)
    .map((x) =>
      `M${middle + x} ${horizon}L${middle + x * (1 + (height - horizon) / 300)} ${height}`
    );
  const [top, bottom] = [seats[0]!.y - 46 * seats[0]!.scale, height - 8];
  const rug = (inset: number): string => {
    const half = Math.min(middle - 6, middle - seats[0]!.x + 150) - inset;
    return `M${middle - half + 26} ${top + inset}H${middle + half - 26}L${middle + half} ${
      bottom - inset
    }H${middle - half}z`;
  };
  return (
    <>
      <defs>
        <radialGradient id={`${id}-glow`}>
          <stop stop-color="#ffc35c" stop-opacity=".6" />
          <stop offset="1" stop-color="#ff9d3c" stop-opacity="0" />
        </radialGradient>
        <radialGradient id={`${id}-dusk`} r=".75">
          <stop offset=".5" stop-color="#170903" stop-opacity="0" />
          <stop offset="1" stop-color="#170903" stop-opacity=".55" />
        </radialGradient>
        <pattern id={`${id}-stone`} width="64" height="40" patternUnits="userSpaceOnUse">
          <path class="mortar" d="M0 .5h64M0 20.5h64M16 0v20m32 0v20" />
        </pattern>
      </defs>
      <rect class="wall" width={width} height={horizon} />
      <rect width={width} height={horizon} fill={`url(#${id}-stone)`} />
      <rect class="wood" y={horizon - 46} width={width} height="46" />
      <path class="panels" d={`M8 ${horizon - 22}H${width}`} />
      <rect class="beam" y={horizon - 50} width={width} height="6" />
      <rect class="floor" y={horizon} width={width} height={height - horizon} />
      <path class="boards" d={boards.join("")} />
      <rect y={horizon} width={width} height="7" fill="#0003" />
      {windows.map((x, index) => <Window key={x} orb={index === 0} x={x} horizon={horizon} />)}
      <path class="rug" d={rug(0)} />
      <path class="rug-trim" d={rug(6)} />
      <g transform={transformOf(plan.door)}>
        <Doorway />
      </g>
      <g transform={transformOf(hearth)}>
        <Hearth glow={`url(#${id}-glow)`} />
      </g>
      {posts.map((x) => (
        <path
          key={x}
          class="beam"
          d={`M${x - 8} ${horizon + 4}V78Q${x - 16} 36 ${
            x - 62
          } 22h22q24 10 32 28V0h16v50q8-18 32-28h22Q${x + 16} 36 ${x + 8} 78V${horizon + 4}z`}
        />
      ))}
      <g transform={transformOf(plan.settle)}>
        <path class="beam" d="M-62-24H62V4h-8v-8H-54v8h-8z" />
        <rect x="-64" y="-30" width="128" height="9" rx="4" fill="#1f5f5a" />
      </g>
      <rect class="beam" width={width} height="24" />
      <rect y="24" width={width} height="5" fill="#0002" />
      {windows.length > 0 && posts.map((x, index) => (
        <g key={x} transform={`translate(${x} 0)`}>
          {index % 3 === 0
            ? <Banner colour={BANNERS[index % 2]!} />
            : <Lantern glow={`url(#${id}-glow)`} />}
        </g>
      ))}
      <rect width={width} height={height} fill={`url(#${id}-dusk)`} />
    </>
  );
}

function Window({ x, orb, horizon }: { x: number; orb: boolean; horizon: number }): JSX.Element {
  const arch = "M-36 160V98q0-34 36-52 36 18 36 52v62z";
  return (
    <g transform={`translate(${x} 0)`}>
      <path class="sky" d={arch} />
      {orb && <circle class="orb" cx="15" cy="88" r="9" />}
      <path class="stars" d="M-20 92h0m9-20h0m-14 44h0m46-4h0m-29-8h0" />
      <path class="hills" d="M-36 160v-26q18-16 38-2 16-12 34-6v34z" />
      <path class="frame" d={`${arch}M0 46v114m-36-52h72`} />
      <rect class="stone" x="-46" y="160" width="92" height="9" rx="2" />
      <path class="sunbeam" d={`M-36 169h72l70 ${horizon - 110}H-4z`} />
    </g>
  );
}

function Doorway(): JSX.Element {
  return (
    <>
      <path class="stone" d="M-66 3v-108a66 66 0 0 1 132 0V3z" />
      <path
        class="mortar"
        d="M-66-35h132M-66-70h132M-66-105h132M0-171v30m-47-11 20 20m74-20-20 20"
      />
      <path class="sky" d="M-50 3v-108a50 50 0 0 1 100 0V3z" />
      <path class="stars" d="M0-130h0m24 22h0m-30 14h0m40 18h0" />
      <path class="hills" d="M-50 3v-48q30-22 56-6 22-14 44-8V3z" />
      <path d="M-22 3Q20-20 8-48q26 24 26 51z" fill="#e8c98a" opacity=".55" />
      <path class="wood" d="M-50 3v-108q0-34 28-46V16z" />
      <path d="m-50-95 28-5m-28 70 28 6" stroke="#2a1a12" stroke-width="5" />
      <circle cx="-29" cy="-60" r="3.5" fill="#d9a441" />
    </>
  );
}

function Hearth({ glow }: { glow: string }): JSX.Element {
  return (
    <>
      <path class="stone" d="M-74 4v-104h18l10-150h92l10 150h18V4z" />
      <path
        class="mortar"
        d="M-74-25h148M-74-55h148M-54-135H54M-52-170H52M-49-205h98M-18-135v-35m38 0v-35"
      />
      <path d="M-48 4v-42c0-52 96-52 96 0V4z" fill="#22110a" />
      <rect class="beam" x="-82" y="-106" width="164" height="13" rx="3" />
      <circle class="glow" cy="-20" r="170" fill={glow} />
      <path
        class="flame"
        d="M-28-4c-10-20 4-28 6-42 5 4 7 9 8 14 2-14 8-24 16-34 2 14 12 20 14 34 3-3 5-7 6-11 10 12 14 26 6 39z"
        fill="#ee7326"
      />
      <path class="flame inner" d="M-15-4c-8-14 8-22 14-38 6 14 24 24 16 38z" fill="#ffd267" />
      <path d="m-32 0 62-7M32 0l-62-7" stroke="#4a2a16" stroke-width="8" stroke-linecap="round" />
    </>
  );
}

function Banner({ colour }: { colour: string }): JSX.Element {
  return (
    <>
      <path d="M-22 62h44v92L0 138l-22 16z" fill={colour} />
      <path d="M-17 66v78l17-12 17 12V66" fill="none" stroke="#e9b24c" stroke-width="1.5" />
      <path
        d="M0 84c2 8 10 12 10 21a10 10 0 0 1-20 0c0-4 2-6 4-9l3 5c0-6 0-12 3-17z"
        fill="#e9b24c"
      />
      <path d="M-27 62h54" stroke="#d9a441" stroke-width="5" stroke-linecap="round" />
    </>
  );
}

function Lantern({ glow }: { glow: string }): JSX.Element {
  return (
    <>
      <circle class="glow" cy="112" r="86" fill={glow} />
      <path d="M-10 100h20l-3 25H-7z" fill="#ffdd8a" />
      <path
        d="M0 84v8m-12 8L0 91l12 9zm2 0 3 25H7l3-25M0 100v25"
        fill="none"
        stroke="#24140b"
        stroke-width="2.5"
        stroke-linejoin="round"
      />
    </>
  );
}
