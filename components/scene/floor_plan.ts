import type { Scene } from "./scene.ts";
import type { Script } from "./script.ts";

export type Shape = "wide" | "tall";

export interface Spot {
  readonly x: number;
  readonly y: number;
  readonly scale: number;
}

/** Where things stand, in the drawing's units. */
export interface FloorPlan {
  readonly width: number;
  readonly height: number;
  /** Where the wall meets the floor. */
  readonly horizon: number;
  readonly door: Spot;
  readonly pact: Spot;
  readonly hearth: Spot;
  /** Where the last holder to fall lies, once another has its role. */
  readonly settle: Spot;
  readonly windows: readonly number[];
  readonly posts: readonly number[];
  /** The requester's place, and then each role's. */
  readonly seats: readonly Spot[];
}

export type Pose = "away" | "standing" | "working" | "cheering" | "fallen" | "resting";

/** One figure. A helper with several roles is drawn at each, and `key` tells those apart. */
export interface Placed extends Spot {
  readonly key: string;
  readonly agent: string;
  readonly pose: Pose;
}

/** How many figures fit by the door. The caption and the story name the rest. */
export const CROWD = 4;

const SEAT = { width: 150, height: 202 };

export function floorPlanOf(shape: Shape, roles: number): FloorPlan {
  const wide = shape === "wide";
  const [width, horizon, margin] = wide ? [1080, 232, 70] : [420, 200, 4];
  const count = roles + 1;
  const rows = Math.ceil(count / (wide ? 6 : count > 9 ? 4 : 3));
  const columns = Math.ceil(count / rows);
  const pitch = Math.min(240, (width - 2 * margin) / columns);
  const scale = Math.min(wide && rows === 1 ? 1.15 : 1, pitch / SEAT.width);
  const first = horizon + (wide ? 24 : 50) + 118 * scale;
  const seats = Array.from({ length: count }, (_, index) => {
    const row = Math.floor(index / columns);
    const inRow = Math.min(columns, count - row * columns);
    const x = width / 2 + (index % columns - (inRow - 1) / 2) * pitch;
    return { x, y: first + row * SEAT.height * scale, scale };
  });
  const size = wide ? 1 : 0.74;
  return {
    width,
    height: Math.round(seats.at(-1)!.y + 70 * scale + 20),
    horizon,
    door: { x: wide ? 112 : 64, y: horizon, scale: size },
    pact: { x: width / 2, y: 44, scale: wide ? 1 : 0.86 },
    hearth: { x: width - (wide ? 122 : 70), y: horizon, scale: size },
    settle: { x: wide ? 750 : width / 2, y: horizon + (wide ? 12 : 34), scale: wide ? 1 : 0.9 },
    windows: wide ? [330, 750] : [],
    posts: wide ? [228, 432, 648, 852] : [134, 286],
    seats,
  };
}

/** Everyone in the script, in a fixed order, so that each figure can walk from place to place. */
export function placesOf(script: Script, scene: Scene, plan: FloorPlan): Placed[] {
  const { door, settle, seats } = plan;
  const spots = new Map<string, (Spot & { pose: Pose })[]>();
  for (const agent of [script.requester, ...Object.keys(script.cast)]) spots.set(agent, []);
  const put = (agent: string, spot: Spot, pose: Pose): void =>
    void spots.set(agent, [...spots.get(agent) ?? [], { ...spot, pose }]);

  put(script.requester, seats[0]!, scene.outcome === "completed" ? "cheering" : "standing");
  scene.benches.forEach(({ name, holder, status }, index) => {
    const seat = seats[index + 1]!;
    const rewarded = status === "accepted" && scene.outcome !== undefined;
    const fall = scene.falls.findLast(({ role }) => role === name);
    if (holder) {
      put(holder, seat, rewarded ? "cheering" : status === "working" ? "working" : "standing");
    } else if (fall && fall.cause !== "released") {
      put(fall.agent, {
        x: seat.x + 30 * seat.scale,
        y: seat.y - 40 * seat.scale,
        scale: seat.scale * 0.8,
      }, "fallen");
    }
  });
  const unseen = (agent: string): boolean => !spots.get(agent)?.length;
  scene.applicants.filter(unseen).slice(-CROWD).forEach((agent, index) => {
    const scale = 0.8 * door.scale;
    put(agent, { x: door.x + index * 56 * scale, y: door.y + 34 * door.scale, scale }, "standing");
  });
  const resting = scene.falls.findLast(({ agent, cause }) => cause !== "released" && unseen(agent));
  if (resting) {
    const { x, y, scale } = settle;
    put(resting.agent, { x: x + 42 * scale, y: y - 42 * scale, scale: 0.66 * scale }, "resting");
  }

  const outside = { ...door, scale: 0.7 * door.scale, pose: "away" as const };
  return [...spots].flatMap(([agent, its]) =>
    (its.length > 0 ? its : [outside]).map((spot, index) => ({
      ...spot,
      agent,
      key: `${agent} ${index}`,
    }))
  );
}

export function transformOf({ x, y, scale }: Spot): string {
  return `translate(${x.toFixed(1)} ${y.toFixed(1)}) scale(${scale.toFixed(2)})`;
}
