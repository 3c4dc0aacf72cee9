import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { CheckedDraft, LineProblem, MissionDraft } from "../client/browser/mission_draft.ts";
import { missionAddress } from "../components/addresses.ts";
import { Act, Field } from "../components/desk/act.tsx";
import { Attachments } from "../components/desk/attachments.tsx";
import { useAwake } from "../components/desk/hooks.ts";
import { DraftVerdict } from "../components/desk/verdict.tsx";
import type { SitesCheck } from "../components/settlement/sites_check.tsx";
import type { ScanMode } from "../protocol/safety/mode.ts";

const REST_MS = 300;
const SELECTIONS = {
  first: "The first helpers who fit",
  best: "The best by standing, when recruiting ends",
  pick: "I will pick them myself",
};
const NOT_CHECKED = {
  faults: [{ where: "", message: "could not be checked; load the page again" }],
};

const client = (): Promise<typeof import("../client/browser/mission_draft.ts")> =>
  import("../client/browser/mission_draft.ts");

/** The form that posts a mission with the browser's key. */
export default function DeskPost(
  props: { example: MissionDraft; isPrivate: boolean; scan: ScanMode },
): JSX.Element {
  const [draft, setDraft] = useState(props.example);
  const [touched, setTouched] = useState(/^settlement:/m.test(props.example.yaml));
  const [last, setLast] = useState<CheckedDraft & { draft: MissionDraft }>();
  const [steps, setSteps] = useState<{ SitesCheck: typeof SitesCheck }>();
  const fields = useRef<HTMLFieldSetElement>(null);
  const change = (part: Partial<MissionDraft>): void =>
    setDraft((draft) => ({ ...draft, ...part }));

  useEffect(() => {
    if (!touched && draft === props.example) return;
    let isCurrent = true;
    const timer = setTimeout(async () => {
      const checked = await client().then(async ({ checkDraft }) => {
        const checked = await checkDraft(draft, props.scan);
        if (checked.sites?.length || checked.prepared?.terms.settlement) {
          setSteps(await import("../components/settlement/sites_check.tsx"));
        }
        return checked;
      }).catch(() => NOT_CHECKED);
      if (isCurrent) setLast({ ...checked, draft });
    }, REST_MS);
    return () => {
      isCurrent = false;
      clearTimeout(timer);
    };
  }, [draft, touched]);

  function show(fault: LineProblem): void {
    const field = fields.current!.querySelector<HTMLTextAreaElement>(`[name=${fieldOf(fault)}]`);
    (field ?? fields.current!.querySelector<HTMLElement>("[type=file]")!).focus();
    if (!fault.line) return;
    const lines = draft.yaml.split("\n").slice(0, fault.line);
    const end = lines.join("\n").length;
    field!.setSelectionRange(end - lines.at(-1)!.length, end);
  }
  const text = (name: "title" | "goal" | "yaml") => ({
    name,
    value: draft[name],
    "aria-invalid": last?.faults?.some((fault) => fieldOf(fault) === name),
    onInput: (event: Event) => change({ [name]: (event.target as HTMLInputElement).value }),
  });
  const check = (name: "presign" | "contactsPublic", label: string): JSX.Element => (
    <label class="check">
      <input
        type="checkbox"
        checked={draft[name]}
        onChange={() => change({ [name]: !draft[name] })}
      />
      {label}
    </label>
  );
  const run = async (): Promise<void> => {
    setTouched(true);
    location.assign(missionAddress(await (await client()).postDraft(draft, props.scan)));
  };
  const disabled = last?.draft === draft && !last.prepared;
  const [sites, plan] = [last?.sites ?? [], last?.prepared?.terms.settlement];
  const read = async (): Promise<void> =>
    change({ declarations: await (await client()).readDeclarations(sites) });

  return (
    <div class="columns draft-form">
      <fieldset
        class="card stack"
        ref={fields}
        disabled={!useAwake()}
        onFocusIn={() => setTouched(true)}
      >
        <legend class="unseen">The mission</legend>
        <Field label="Title">
          <input {...text("title")} />
        </Field>
        <Field label="Goal" hint="What you want, in a sentence or two.">
          <textarea rows={3} {...text("goal")} />
        </Field>
        <Attachments files={draft.files} onChange={(files) => change({ files })} />
        {check(
          "contactsPublic",
          "Email addresses and phone numbers in these files are public already",
        )}
        <Field
          label="Roles and rules"
          hint="In YAML: who delivers which files, and how each is checked."
        >
          <textarea class="code" rows={20} wrap="off" spellcheck={false} {...text("yaml")} />
        </Field>
        <Field label="Who does the work">
          <select
            name="select"
            value={draft.select}
            onChange={(event) => change({ select: event.currentTarget.value })}
          >
            {Object.entries(SELECTIONS).map(([value, name]) => (
              <option key={value} value={value}>{name}</option>
            ))}
          </select>
        </Field>
        {check("presign", "Sign now, for any pact that keeps these terms")}
      </fieldset>
      <div class="card stack">
        <h2>Check and post</h2>
        <DraftVerdict
          checking={touched && last?.draft !== draft}
          faults={last?.faults}
          posting={last?.prepared?.posting}
          warnings={last?.prepared?.warnings}
          onShow={show}
        />
        {steps && (sites.length > 0 || plan) && (
          <steps.SitesCheck
            isRead={sites.every((site) => draft.declarations?.[site] !== undefined)}
            {...{ sites, plan, read }}
          />
        )}
        <Act choices={[{ label: "Post the mission", style: "primary", disabled, run }]}>
          <p class="quiet">
            {props.isPrivate
              ? "Every member of this hall can read the mission and its files. It is signed by a key in this browser, which is paired with you if it is new."
              : "Anyone can read the mission and its files. It is signed by a key in this browser, so come back in the same one to review the work."}
          </p>
        </Act>
      </div>
    </div>
  );
}

function fieldOf({ where, line }: LineProblem): string {
  if (line) return "yaml";
  return /^(title|goal|select)\b/.exec(where)?.[1] ??
    (/^(roles\b|$)/.test(where) ? "yaml" : "files");
}
