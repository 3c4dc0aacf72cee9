import type { JSX } from "preact";
import { CONSENT_MS } from "../client/browser/consent.ts";
import type { MissionSession } from "../client/browser/mission_session.ts";
import { observe, page } from "../client/browser/page.ts";
import { acceptGuarantee, carryOut, takeBack } from "../client/browser/settling.ts";
import { Act, ARMING_MS, Refusal } from "../components/desk/act.tsx";
import { useObserved } from "../components/desk/hooks.ts";
import { Arguments, Guarantee } from "../components/settlement/plan.tsx";

/** The requester's consent to a settlement. All that it shows is the agent's own replay. */
export default function DeskSettle({ view, moves }: MissionSession): JSX.Element {
  const { settlementRun } = useObserved(observe, page);
  const { plan, guarantee, outcome } = view.settlement!;
  const minutes = CONSENT_MS / 60_000;
  const accept = {
    label: "Accept this guarantee",
    style: "primary",
    run: (_: unknown, click: MouseEvent) =>
      acceptGuarantee(moves.agent.id, { plan, guarantee }, click),
  };
  const go = [
    { label: "Take it back", run: takeBack },
    { label: "Carry it out now", style: "primary", run: () => carryOut(moves) },
  ];
  return (
    <div class="stack consenting">
      <Guarantee plan={moves.mirror.mission.terms.settlement!} />
      <Arguments steps={view.posting.settlement!.steps} />
      <p class="hint">
        Plan <code class="digest">{plan}</code>
      </p>
      {settlementRun?.status === "stopped" && <Refusal refusal={settlementRun.refusal} />}
      <div role="status">
        {settlementRun?.status === "running"
          ? <p class="notice active busy">{settlementRun.line} Keep this page open.</p>
          : settlementRun?.status === "accepted"
          ? (
            <p class="notice good">
              <strong>You accepted it.</strong> Carry it out yourself, or tell your agent to call
              {" "}
              <code>guild_settle</code>, within {minutes} minutes.
            </p>
          )
          : outcome !== "not_started" && (
            <p class="notice note">
              <strong>It was begun, and is not finished.</strong>{" "}
              If nothing else is carrying it out, accept again. Each site that has not answered is
              asked what happened, and then the plan is finished or unwound.
            </p>
          )}
      </div>
      {settlementRun?.status === "accepted" && <Act key="go" choices={go} armingMs={ARMING_MS} />}
      {(!settlementRun || settlementRun.status === "stopped") && (
        <Act key="accept" choices={[accept]} armingMs={ARMING_MS}>
          <p class="hint">
            This allows one run, which loads each site in this browser. No tool call can accept for
            you; it takes a click on this page. Software that controls your browser can also click.
          </p>
        </Act>
      )}
    </div>
  );
}
