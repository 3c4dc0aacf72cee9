import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { groupBy } from "../../protocol/group_by.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { formatSize } from "../measures.tsx";
import { attach, type AttachOutcome, type Chosen, detach } from "./attach.ts";
import { type Attachment, bytesOf, missionIn, purposeOf, topOf } from "./draft.ts";
import { useForm } from "./form_context.ts";
import { placeOfFile } from "./messages.ts";
import { Messages, RemoveButton } from "./place.tsx";
import { allowancesOf } from "./waive.ts";

/** A mission's files. While its YAML cannot be read, nothing could be said of their use. */
export function Files({ isLocked }: { isLocked: boolean }): JSX.Element {
  const { draft, mission, change, edit } = useForm();
  const [outcomes, setOutcomes] = useState<readonly AttachOutcome[]>([]);
  async function take(input: HTMLInputElement, replacing?: string): Promise<void> {
    const picked = [...input.files!];
    input.value = "";
    if (picked.length === 0) return;
    // Read at once: a browser cannot read a file that has changed since it was chosen.
    const chosen = await Promise.all(picked.map(read)).catch(() => undefined);
    change((draft) => {
      if (!chosen || !missionIn(draft.yaml)) {
        setOutcomes([{ tone: "bad", text: "The files could not be read. Attach them again." }]);
        return {};
      }
      const { outcomes, ...changed } = attach(draft, chosen, replacing);
      setOutcomes(outcomes);
      return changed;
    });
  }
  const hint = draft.files.some(({ example }) => example && example !== "kept")
    ? "Yours takes the place of the example's. "
    : "";
  return (
    <fieldset
      class="card stack attachments"
      data-place="files"
      data-label="Files"
      disabled={isLocked}
    >
      <legend class="unseen">Files</legend>
      <h2>Files</h2>
      <label class="field">
        Attach your files
        <span class="hint">
          {hint}Save a spreadsheet as CSV first. Up to {LIMITS.inputs} files, of{" "}
          {formatSize(LIMITS.fileBytes)} each.
        </span>
        <input type="file" multiple onChange={({ currentTarget }) => take(currentTarget)} />
      </label>
      <div class="stack outcomes" role="status">
        {outcomes.map(({ tone, text }, index) => <p key={index} class={`notice ${tone}`}>{text}
        </p>)}
      </div>
      <Messages place="files" />
      {[...groupBy(draft.files, topOf)].map(([name, files], index) => (
        <FileRow
          key={index}
          {...{ name, files }}
          replace={(input) => take(input, name)}
          remove={(path) => (setOutcomes([]), change((draft) => detach(draft, path)))}
        />
      ))}
      {allowancesOf(mission).map(({ text, withdraw }, index) => (
        <p key={index} class="bar allowance">
          <span>
            Allowed in public: <bdi>{text}</bdi>
          </span>
          <button
            type="button"
            class="small"
            aria-label={`Withdraw: ${text}`}
            onClick={() =>
              edit(withdraw)}
          >
            Withdraw
          </button>
        </p>
      ))}
    </fieldset>
  );
}

interface RowProps {
  readonly name: string;
  /** The file itself, or those in the folder. */
  readonly files: readonly Attachment[];
  replace(input: HTMLInputElement): void;
  remove(path: string): void;
}

function FileRow({ name, files, replace, remove }: RowProps): JSX.Element {
  const isFolder = files[0]!.path !== name;
  const place = placeOfFile(name);
  const size = files.reduce((sum, file) => sum + bytesOf(file).length, 0);
  return (
    <div class="attachment" data-place={place} data-label={name} tabIndex={-1}>
      <div class="row">
        <span class="row file-name">
          <code>
            <bdi>{name}{isFolder && "/"}</bdi>
          </code>
          <span class="hint word">{formatSize(size)}</span>
          {files.some(({ example }) => example) && <span class="tag note">example</span>}
          {purposeOf(useForm().mission, name) === "sealed" && (
            <span class="tag active">hidden from helpers</span>
          )}
        </span>
        <label class="button small">
          {isFolder ? "Add to it" : "Replace"}
          <input
            type="file"
            class="unseen"
            multiple={isFolder}
            aria-label={isFolder ? `Add to it: ${name}` : `Replace ${name}`}
            onChange={({ currentTarget }) => replace(currentTarget)}
          />
        </label>
        <RemoveButton what={name} run={() => remove(name)} />
      </div>
      {isFolder && files.map(({ path }) => (
        <div key={path} class="bar inside">
          <code>
            <bdi>{path}</bdi>
          </code>
          <RemoveButton what={path} run={() => remove(path)} />
        </div>
      ))}
      <Messages place={place} />
    </div>
  );
}

async function read(file: File): Promise<Chosen> {
  if (file.size > LIMITS.fileBytes) return { name: file.name };
  return { name: file.name, content: new Uint8Array(await file.arrayBuffer()) };
}
