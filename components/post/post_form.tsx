import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { groupBy } from "../../protocol/group_by.ts";
import type { SitesCheck } from "../settlement/sites_check.tsx";
import { type Draft, type Example, keysAt, missionIn } from "./draft.ts";
import type { DraftClient } from "./draft_client.ts";
import { TextField, YamlField } from "./fields.tsx";
import { Files } from "./files.tsx";
import { type Form, FormContext, useForm } from "./form_context.ts";
import { MissionEditor } from "./mission_editor.ts";
import { Control, focusPlace, Messages, placeIn } from "./place.tsx";
import { Roles } from "./roles.tsx";
import { Send } from "./send.tsx";
import { firstDraft, Start } from "./start.tsx";
import { TermsFields } from "./terms.tsx";
import { useKeptDraft } from "./use_draft.ts";
import { useFindings } from "./use_findings.ts";
import { useKeptFocus } from "./use_kept_focus.ts";
import { type Placed, usePlaces } from "./use_places.ts";
import { Verdict } from "./verdict.tsx";
import { lineOf, linesOf, selectLine } from "./yaml_lines.ts";

export interface PostFormProps {
  readonly example: Example & { readonly label: string };
  /** Whether the page's address names the example. */
  readonly isChosen: boolean;
  readonly isPrivate: boolean;
  readonly stored: Draft | undefined;
  readonly client: DraftClient;
}

/** The form that writes a mission, checks it and posts it. */
export function PostForm({ stored, client, ...props }: PostFormProps): JSX.Element {
  const first = useMemo(() => firstDraft(stored, props.example, props.isChosen), []);
  const kept = useKeptDraft(first, client);
  const { draft, change } = kept;
  const mission = useMemo(() => missionIn(draft.yaml), [draft.yaml]);
  // A new object each time, so that the same line can be asked for twice.
  const [view, setView] = useState<{ isYaml: boolean; line?: number }>({ isYaml: !mission });
  const isYaml = view.isYaml || !mission;
  const root = useRef<HTMLDivElement>(null);
  const findings = useFindings(draft, client);
  const placed = usePlaces(root, findings.messages, isYaml);
  const faults = placed.filter(({ isRemark }) => !isRemark);
  useKeptFocus(root);
  useLayoutEffect(() => {
    if (view.line === undefined) return;
    const place = placeIn(root.current!, "yaml")!;
    focusPlace(place);
    selectLine(place.querySelector("textarea")!, view.line);
  }, [view]);

  const form: Form = {
    draft,
    mission: mission ?? {},
    messages: groupBy(placed, ({ place }) => place),
    change,
    edit: (how) =>
      change(({ yaml }) => {
        const editor = new MissionEditor(yaml);
        how(editor);
        return { yaml: editor.yaml };
      }),
    showYaml(at): void {
      const line = typeof at === "number" ? at : lineOf(at, linesOf(draft.yaml)) ?? 1;
      setView({ isYaml: true, line });
    },
  };
  function show({ place, line = 1 }: Placed): void {
    if (place === "yaml") return form.showYaml(line);
    const element = placeIn(root.current!, place);
    if (element) focusPlace(element);
  }
  const tab = (label: string, yaml: boolean): JSX.Element => (
    <button
      type="button"
      class="small"
      aria-pressed={isYaml === yaml}
      disabled={!yaml && !mission}
      onClick={() => setView({ isYaml: yaml })}
    >
      {label}
    </button>
  );

  const [sites, plan] = [findings.sites ?? [], findings.prepared?.terms.settlement];
  const hasSteps = sites.length > 0 || plan !== undefined;
  const [steps, setSteps] = useState<{ SitesCheck: typeof SitesCheck }>();
  useEffect(() => {
    if (hasSteps) import("../settlement/sites_check.tsx").then(setSteps);
  }, [hasSteps]);
  async function read(): Promise<void> {
    const declarations = await client.readDeclarations(sites);
    change(() => ({ declarations }));
  }

  return (
    <FormContext.Provider value={form}>
      <div class="stack" ref={root}>
        <Start {...props} kept={kept} isRestored={first === stored} />
        <div class="columns draft-form">
          <div class="stack">
            <Files isLocked={!mission} />
            <div class="row views" role="group" aria-label="Edit the mission as">
              {tab("Form", false)}
              {tab("YAML", true)}
              {!mission && <span class="hint">The form is back once the YAML can be read.</span>}
              <a class="to-post" href="#post-check">Skip to Check and post</a>
            </div>
            {isYaml ? <Yaml onEdit={() => view.isYaml || setView({ isYaml })} /> : <Fields />}
          </div>
          <section class="card stack check-and-post" aria-labelledby="post-check">
            <h2 id="post-check" tabIndex={-1}>Check and post</h2>
            <Verdict {...{ findings, faults }} files={draft.files} onShow={show} />
            {steps && hasSteps && (
              <steps.SitesCheck
                isRead={sites.every((site) => draft.declarations?.[site] !== undefined)}
                {...{ sites, plan, read }}
              />
            )}
            <Send
              {...{ kept, client }}
              isPrivate={props.isPrivate}
              isBlocked={findings.isCurrent && (!findings.prepared || faults.length > 0)}
            />
          </section>
        </div>
      </div>
    </FormContext.Provider>
  );
}

function Fields(): JSX.Element {
  const steps = keysAt(useForm().mission, ["settlement"]);
  return (
    <>
      <section class="card stack" aria-labelledby="post-what">
        <h2 id="post-what">What you want</h2>
        <Messages place="yaml" />
        <TextField path={["title"]} label="Title" />
        <TextField path={["goal"]} label="Goal" hint="In a sentence or two." rows={3} />
        {steps.length > 0 && (
          <YamlField path={["settlement"]} label="Steps on other sites" hint={steps.join(", ")} />
        )}
      </section>
      <Roles />
      <TermsFields />
    </>
  );
}

function Yaml({ onEdit }: { onEdit(): void }): JSX.Element {
  const { draft, change } = useForm();
  return (
    <div class="card">
      <Control
        path={["yaml"]}
        label="The mission as YAML"
        hint="The form edits this same text, and keeps whatever it has no field for."
      >
        {(control) => (
          <textarea
            {...control}
            class="code"
            rows={24}
            wrap="off"
            spellcheck={false}
            value={draft.yaml}
            onInput={({ currentTarget: { value } }) => (onEdit(), change(() => ({ yaml: value })))}
          />
        )}
      </Control>
    </div>
  );
}
