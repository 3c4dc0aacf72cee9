import type { JSX } from "preact";
import type { MissionView } from "../../protocol/mission/view.ts";
import { Arms } from "../art/emblem.tsx";
import { clipped } from "../scene/props.tsx";
import { toneOf } from "../tag.tsx";
import { shownStatus } from "./role_status.ts";

const NODE = { width: 152, height: 52 };
const GAP = { x: 48, y: 18 };

/** Each role's column, which is one past the furthest that it comes after, and its row there. */
export function cellsOf(
  roles: readonly { name: string; after: readonly string[] }[],
): Map<string, { column: number; row: number }> {
  const cells = new Map<string, { column: number; row: number }>();
  const heights: number[] = [];
  const columnOf = (name: string): number => {
    if (!cells.has(name)) {
      const column = Math.max(
        -1,
        ...roles.find((role) => role.name === name)!.after.map(columnOf),
      ) + 1;
      heights[column] = (heights[column] ?? 0) + 1;
      cells.set(name, { column, row: heights[column] - 1 });
    }
    return cells.get(name)!.column;
  };
  for (const { name } of roles) columnOf(name);
  return cells;
}

/** Which role waits for which. The cards beneath say the same in words. */
export function Graph(
  { view: { posting, roles: held, ending } }: { view: MissionView },
): JSX.Element {
  const roles = held.map((role) => ({ ...role, status: shownStatus(role.status, !!ending) }));
  const cells = cellsOf(posting.roles);
  const cornerOf = (name: string): [number, number] => {
    const { column, row } = cells.get(name)!;
    return [2 + column * (NODE.width + GAP.x), 2 + row * (NODE.height + GAP.y)];
  };
  const corners = roles.map(({ name }) => cornerOf(name));
  const width = Math.max(...corners.map(([x]) => x)) + NODE.width + 2;
  const height = Math.max(...corners.map(([, y]) => y)) + NODE.height + GAP.y / 2 + 2;
  return (
    <div class="scroll graph" role="group" aria-label="The order of the roles" tabIndex={0}>
      <svg
        class={width < 400 ? "short" : width < 800 ? "middling" : undefined}
        width={width}
        height={height}
        viewBox={`0 0 ${width} ${height}`}
      >
        {posting.roles.flatMap(({ name, after }) =>
          after.map((earlier) => (
            <path
              key={`${earlier} ${name}`}
              class="edge"
              d={edge(cornerOf(earlier), cornerOf(name))}
            />
          ))
        )}
        {roles.map(({ name, status, holder }, index) => (
          <a key={name} href={`#role-${name}`} class={toneOf(status)}>
            <g transform={`translate(${corners[index]!.join(" ")})`}>
              <rect width={NODE.width} height={NODE.height} rx="10" />
              <g transform="translate(23 26)">
                {holder ? <Arms id={holder} /> : <circle r="10" />}
              </g>
              <text x="43" y="23">{clipped(name, 13)}</text>
              <text x="43" y="40" class="state">{status}</text>
            </g>
          </a>
        ))}
      </svg>
    </div>
  );
}

/** An arrow. One that skips a column runs between the rows, so that it passes behind no role. */
function edge([left, top]: [number, number], [x2, bottom]: [number, number]): string {
  const [x1, y1, y2] = [left + NODE.width, top + NODE.height / 2, bottom + NODE.height / 2];
  const bend = (x: number, from: number, to: number): string =>
    `C${x + GAP.x / 2} ${from} ${x + GAP.x / 3} ${to} ${x + GAP.x - 8} ${to}`;
  const lane = top + NODE.height + GAP.y / 2;
  const way = x2 - x1 > GAP.x
    ? `${bend(x1, y1, lane)}H${x2 - GAP.x}${bend(x2 - GAP.x, lane, y2)}`
    : bend(x1, y1, y2);
  return `M${x1} ${y1}${way}h6m-6-5 6 5-6 5`;
}
