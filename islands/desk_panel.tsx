import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { answer, CONSENT_MS } from "../client/browser/consent.ts";
import { observe, page } from "../client/browser/page.ts";
import { pair, rename, setAutonomy, signedInOwner } from "../client/browser/person.ts";
import { catchUp } from "../client/browser/run_tool.ts";
import { forget } from "../client/browser/session.ts";
import { ActionLine } from "../components/desk/activity.tsx";
import { ConsentCard } from "../components/desk/consent.tsx";
import { useObserved } from "../components/desk/hooks.ts";
import { Identity } from "../components/desk/identity.tsx";
import { ToolReport } from "../components/desk/tool_report.tsx";

const TOAST_MS = 6000;

/** What lies behind the badge: the agent, its actions, and its questions for the person. */
export default function DeskPanel({ open }: { open: boolean }): JSX.Element {
  const { agent, tools, signed, actions, consents } = useObserved(observe, page);
  const [owner, setOwner] = useState<string>();
  const [faded, setFaded] = useState<object>();
  const [newest] = actions;
  const asked = consents.find(({ status }) => status === "asked");

  useEffect(() => {
    if (!open) return;
    signedInOwner().then(setOwner, () => setOwner(undefined));
    catchUp({ asking: false });
  }, [open]);
  useEffect(() => {
    if (newest?.status === "running") return;
    const timer = setTimeout(() => setFaded(newest), TOAST_MS);
    return () => clearTimeout(timer);
  }, [newest]);

  return (
    <>
      {open && (
        <div class="card panel">
          <Identity {...{ agent, owner, pair, rename, setAutonomy, forget }} />
          {tools && <ToolReport {...tools} signed={signed} />}
          {actions.length > 0 && (
            <section class="stack">
              <h3>Its actions on this page</h3>
              <ol class="lines">
                {actions.map((action) => (
                  <li key={action.id}>
                    <ActionLine {...action} />
                  </li>
                ))}
              </ol>
            </section>
          )}
        </div>
      )}
      <div class="corner">
        <div aria-live="polite" class="stack">
          {asked && <p class="unseen">Your agent asks for your consent.</p>}
          {!asked && consents.some(({ status }) => status === "granted") && (
            <p class="notice good">You accepted the terms. Tell your agent to go on.</p>
          )}
          {!asked && !open && newest && newest !== faded && (
            <div class="card toast">
              <ActionLine {...newest} />
            </div>
          )}
        </div>
        {asked && (
          <ConsentCard
            key={`${asked.kind} ${asked.digest} ${asked.role}`}
            consent={asked}
            owner={agent?.owner}
            minutes={CONSENT_MS / 60_000}
            onAnswer={(status, click) => answer(asked, status, click)}
          />
        )}
      </div>
    </>
  );
}
