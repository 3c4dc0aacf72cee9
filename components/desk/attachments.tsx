import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { LIMITS } from "../../protocol/limits.ts";
import { formatSize } from "../measures.tsx";

interface Attachment {
  readonly path: string;
  readonly content: string | Blob;
}

interface Props {
  readonly files: readonly Attachment[];
  onChange(files: readonly Attachment[]): void;
}

/** A mission's files. A new one replaces any of the same name. */
export function Attachments({ files, onChange }: Props): JSX.Element {
  const [refused, setRefused] = useState<string[]>([]);
  function add(input: HTMLInputElement): void {
    const chosen = [...input.files!];
    const taken = chosen.filter(({ size }) => size <= LIMITS.fileBytes).slice(0, LIMITS.inputs);
    setRefused(chosen.filter((file) => !taken.includes(file)).map(({ name }) => name));
    onChange([
      ...files.filter(({ path }) => !taken.some(({ name }) => name === path)),
      ...taken.map((content) => ({ path: content.name, content })),
    ]);
    input.value = "";
  }
  const limits = `Up to ${LIMITS.inputs} files, of ${formatSize(LIMITS.fileBytes)} each.`;
  return (
    <div class="stack attachments">
      <label class="field">
        Files
        <span class="hint">Each is an input, unless a rule names it as sealed. {limits}</span>
        <input type="file" multiple onChange={(event) => add(event.currentTarget)} />
      </label>
      {refused.length > 0 && (
        <p class="notice bad" role="alert">
          Left out: <bdi>{refused.join(", ")}</bdi>. {limits}
        </p>
      )}
      {files.length > 0 && (
        <ul class="lines">
          {files.map(({ path, content }) => (
            <li key={path}>
              <code>
                <bdi>{path}</bdi>
              </code>
              <span class="hint word">{formatSize(new Blob([content]).size)}</span>
              <button
                type="button"
                class="small"
                aria-label={`Remove ${path}`}
                onClick={() => onChange(files.filter((file) => file.path !== path))}
              >
                Remove
              </button>
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}
