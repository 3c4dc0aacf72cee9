import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Profile } from "../../protocol/manifest/agent.ts";
import { Act, ARMING_MS } from "./act.tsx";

/** Destroys the browser's key, once the person has read what that costs and said so again. */
export function Forget(
  { agent, forget }: { agent: Profile; forget(): Promise<void> },
): JSX.Element {
  const [isAsking, setAsking] = useState(false);
  const root = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (isAsking) root.current!.scrollIntoView({ block: "nearest" });
  }, [isAsking]);
  // One button asks and takes the question back, so a second click or Enter destroys nothing.
  return (
    <div ref={root} class="stack">
      <div class="row">
        <button
          type="button"
          class={isAsking ? "small" : "danger small"}
          onClick={() => setAsking(!isAsking)}
        >
          {isAsking ? "Keep this agent" : "Forget this agent"}
        </button>
      </div>
      {isAsking && (
        <Act
          choices={[{ label: "Destroy the key", style: "danger small", run: forget }]}
          armingMs={ARMING_MS}
        >
          <p class="notice bad" role="alert">
            <strong>
              Forget <bdi>{agent.name}</bdi> for good?
            </strong>{" "}
            Its key is in this browser alone, and nothing can bring it back.
            {!agent.revoked &&
              " Nobody can then sign, review or deliver for it in its open missions."}
          </p>
        </Act>
      )}
    </div>
  );
}
