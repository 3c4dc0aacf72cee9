import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Report } from "../components/audit/report.tsx";
import { fetchDossier, type Progress, runAudit } from "../components/audit/run.ts";
import type { AgentId } from "../protocol/trust/keys.ts";

/** Audits a closed mission of this hall, in the visitor's browser. */
export default function Audit({ mission, hall }: { mission: string; hall: AgentId }): JSX.Element {
  const [progress, setProgress] = useState<Progress>();
  const [awake, setAwake] = useState(false);
  useEffect(() => setAwake(true), []);
  const start = async (): Promise<void> => {
    if (progress?.state === "running") return;
    setProgress({ state: "running" });
    setProgress(await runAudit(() => fetchDossier(mission), hall));
  };
  return (
    <div class="scripted">
      <button type="button" class="primary" disabled={!awake} onClick={start}>
        Audit it in this browser
      </button>
      <Report progress={progress} />
    </div>
  );
}
