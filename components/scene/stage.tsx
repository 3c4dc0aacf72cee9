import type { JSX } from "preact";
import { Figure } from "../art/figure.tsx";
import { shownStatus } from "../mission/role_status.ts";
import { floorPlanOf, placesOf, type Shape, transformOf } from "./floor_plan.ts";
import { BenchProp, Chest, clipped, Parchment, Scales } from "./props.tsx";
import { Room } from "./room.tsx";
import type { Bench, Scene } from "./scene.ts";
import type { Beat, Script } from "./script.ts";

interface StageProps {
  readonly script: Script;
  readonly scene: Scene;
  readonly beat: Beat;
  readonly shape: Shape;
}

/** A scene, drawn. The stylesheet animates whatever differs from the scene before. */
export function Stage({ script, scene, beat, shape }: StageProps): JSX.Element {
  const { outcome } = scene;
  const benches = scene.benches.map((bench) => (
    { ...bench, status: shownStatus(bench.status, outcome !== undefined) }
  ));
  const plan = floorPlanOf(shape, benches.length);
  const [head, ...seats] = plan.seats;
  const places = placesOf(script, scene, plan);
  const speaker = beat.fact.type === "said" && places.find(({ agent }) => agent === beat.by);
  const resting = places.find(({ pose }) => pose === "resting")?.agent;
  const isReference = (agent?: string): boolean => script.cast[agent ?? ""]?.mark === "reference";
  const nameOf = (agent: string): string => clipped(script.cast[agent]?.name ?? "An agent", 16);
  const label = (agent: string | undefined, status: string): JSX.Element => (
    <>
      <text class="name" y="44">{agent ? nameOf(agent) : "No holder"}</text>
      <text class="status" y="59">{isReference(agent) && "reference · "}{status}</text>
    </>
  );
  const benchLabel = ({ name, holder, status }: Bench): JSX.Element => {
    const fall = holder ? undefined : scene.falls.findLast(({ role }) => role === name);
    return fall && fall.cause !== "released"
      ? label(fall.agent, "lost the role")
      : label(holder, status);
  };
  const summary = benches.map(({ name, status }) => `${name} is ${status}`).join(", ");
  return (
    <svg
      class={`stage ${shape}`}
      viewBox={`0 0 ${plan.width} ${plan.height}`}
      role="img"
      aria-label={`The hall: ${summary || "the requester has no party"}.`}
    >
      <Room plan={plan} id={shape} />
      <g transform={transformOf(plan.pact)}>
        <Parchment pact={scene.pact} />
      </g>
      <g transform={transformOf(plan.hearth)}>
        <Scales weighing={benches.some(({ status }) => status === "checking")} />
      </g>
      <g>
        {places.map((place) => (
          <g key={place.key} class={`player ${place.pose}`} transform={transformOf(place)}>
            <ellipse class="shadow" rx="34" ry="5" />
            <Figure id={place.agent} />
            {["fallen", "resting"].includes(place.pose) && (
              <text class="snore" x="-66" y="-44">z z</text>
            )}
          </g>
        ))}
      </g>
      {resting && (
        <text class="tag-line" transform={transformOf(plan.settle)} y="-9">
          {clipped(nameOf(resting), isReference(resting) ? 9 : 16)}
          {isReference(resting) && " · reference"}
        </text>
      )}
      <g transform={transformOf(head!)}>
        <Chest
          open={outcome !== undefined && benches.some(({ status }) => status === "accepted")}
        />
        {label(script.requester, "requester")}
      </g>
      {benches.map((bench, index) => (
        <g key={bench.name} transform={transformOf(seats[index]!)}>
          <BenchProp bench={bench} />
          {benchLabel(bench)}
        </g>
      ))}
      {benches.map(({ name, status, points }, index) => {
        const paid = outcome !== undefined && status === "accepted";
        const seat = seats[index]!;
        const spot = paid
          ? { ...seat, x: seat.x - 52 * seat.scale, y: seat.y - 92 * seat.scale }
          : head!;
        return (
          <g key={name} class={paid ? "reward paid" : "reward"} transform={transformOf(spot)}>
            <circle r="19" fill="#ffd267" stroke="#c98a26" stroke-width="3" />
            <path
              d="m-25-19 1.5 4 4 1.5-4 1.5-1.5 4-1.5-4-4-1.5 4-1.5zm43-9 1 3 3 1-3 1-1 3-1-3-3-1 3-1z"
              fill="#fff3dc"
            />
            <text y="5">+{points}</text>
          </g>
        );
      })}
      {speaker && (
        <g key={beat.seq} transform={transformOf(speaker)}>
          <path
            d="M34-128h34q8 0 8 8v14q0 8-8 8H46l-14 11 3-11q-9 0-9-8v-14q0-8 8-8z"
            fill="#fff8ea"
          />
          <path
            d="M40-113h0m11 0h0m11 0h0"
            stroke="#6d4023"
            stroke-width="6"
            stroke-linecap="round"
          />
        </g>
      )}
    </svg>
  );
}
