import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { Portrait } from "../components/art/figure.tsx";
import { Report } from "../components/audit/report.tsx";
import {
  DOSSIER_BYTES,
  fetchDossier,
  type Progress,
  runAudit,
  TOO_LARGE,
} from "../components/audit/run.ts";
import { tamper, type Tampering, TAMPERINGS } from "../components/audit/tamper.ts";
import type { AgentId } from "../protocol/trust/keys.ts";

interface Props {
  readonly hall: AgentId;
  /** A closed mission of this hall, to try the audit on. */
  readonly sample?: { readonly id: string; readonly title: string };
}

/** A dossier that held together, and the key that it was held to. */
interface Sound {
  readonly bytes: Uint8Array;
  readonly key: AgentId | undefined;
}

export default function Verify({ hall, sample }: Props): JSX.Element {
  const [progress, setProgress] = useState<Progress>();
  const [sound, setSound] = useState<Sound>();
  const [told, setTold] = useState("");
  const [awake, setAwake] = useState(false);
  const pin = useRef<HTMLInputElement>(null);
  const findings = useRef<HTMLElement>(null);
  const newest = useRef(0);
  useEffect(() => setAwake(true), []);
  // Again when the audit ends, since on a phone what it found may reach below the screen.
  useEffect(() => {
    if (progress) findings.current!.scrollIntoView({ block: "nearest" });
  }, [progress]);

  /** Gives `undefined` if another audit has begun since, which then has the page. */
  const run = async (
    what: string,
    read: () => Uint8Array | Promise<Uint8Array>,
    key?: AgentId,
  ): Promise<Progress | undefined> => {
    const turn = ++newest.current;
    setTold(what);
    setProgress({ state: "running" });
    const outcome = await runAudit(read, key);
    if (turn !== newest.current) return undefined;
    setProgress(outcome);
    return outcome;
  };
  const open = async (
    name: string,
    read: () => Promise<Uint8Array>,
    key?: AgentId,
  ): Promise<void> => {
    setSound(undefined);
    const reading = read();
    const outcome = await run(name, () => reading, key);
    if (outcome?.state === "done" && !("flaw" in outcome.audit)) {
      setSound({ bytes: await reading, key });
    }
  };
  const choose = (file: File | undefined): void => {
    if (!file) return;
    open(file.name, async () => {
      if (file.size > DOSSIER_BYTES) throw new Error(TOO_LARGE);
      return new Uint8Array(await file.arrayBuffer());
    }, pin.current!.value.trim() as AgentId || undefined);
  };
  const forge = (tampering: Tampering): void => {
    const forged = tamper(sound!.bytes, tampering);
    run(
      forged?.told ?? "This dossier has nothing of that kind, so it is unchanged.",
      () => (forged ?? sound!).bytes,
      sound!.key,
    );
  };

  return (
    <div class="verify scripted">
      <div class="stack">
        <section class="card stack">
          <h2>Bring a dossier</h2>
          <label
            class="dropzone"
            onDragOver={(drag) => drag.preventDefault()}
            onDrop={(drop) => {
              drop.preventDefault();
              choose(drop.dataTransfer?.files[0]);
            }}
          >
            <b>Drop a dossier here, or choose one</b>
            <span class="hint">From any hall, up to 128 MiB. It never leaves this browser.</span>
            <input
              class="unseen"
              type="file"
              accept=".json,application/json"
              disabled={!awake}
              onChange={({ currentTarget }) => {
                choose(currentTarget.files?.[0]);
                // So that choosing the same file again, after an edit, is a change.
                currentTarget.value = "";
              }}
            />
          </label>
          <details>
            <summary>Require a hall's key</summary>
            <label class="field">
              The key that the next file must be from
              <input ref={pin} placeholder="did:key:…" maxLength={80} spellcheck={false} />
              <span class="hint">
                This hall's is <code>{hall}</code>
              </span>
            </label>
          </details>
          {sample && (
            <p class="row">
              <button
                type="button"
                class="primary"
                disabled={!awake}
                onClick={() => open("This hall's dossier.", () => fetchDossier(sample.id), hall)}
              >
                Use this hall's dossier
              </button>
              <span class="quiet">
                of <bdi>{sample.title}</bdi>
              </span>
            </p>
          )}
        </section>
        <section class="card stack">
          <h2>Then try to cheat</h2>
          <p class="quiet">
            Each of these changes one thing in a copy of a sound dossier, and audits the copy.
          </p>
          <div class="row">
            {TAMPERINGS.map((tampering) => (
              <button
                key={tampering.label}
                type="button"
                class="small"
                disabled={!sound}
                onClick={() => forge(tampering)}
              >
                {tampering.label}
              </button>
            ))}
            <button
              type="button"
              class="small"
              disabled={!sound}
              onClick={() => run("The dossier as it came.", () => sound!.bytes, sound!.key)}
            >
              Put it back
            </button>
          </div>
        </section>
      </div>
      <section class="card stack findings" ref={findings} tabIndex={-1}>
        <h2>What the audit finds</h2>
        {told ? <p dir="auto">{told}</p> : (
          <div class="empty">
            <Portrait id="the assayer" />
            <p>Nothing is on the scales yet.</p>
          </div>
        )}
        <Report progress={progress} />
        {progress?.state === "receipt" && progress.hall === hall && (
          <p>
            <button
              type="button"
              class="primary"
              onClick={() => {
                // The button is about to go, and the keyboard's place would go with it.
                findings.current!.focus();
                open("That receipt's dossier.", () => fetchDossier(progress.mission), hall);
              }}
            >
              Audit its dossier from this hall
            </button>
          </p>
        )}
      </section>
    </div>
  );
}
