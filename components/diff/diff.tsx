import type { JSX } from "preact";
import { counted } from "../measures.tsx";
import { type Commenting, DiffFile, LineCounts } from "./file.tsx";
import type { DiffPart } from "./model.ts";

export interface DiffProps {
  readonly part: DiffPart;
  /** With it, the files are listed first, and have ids that start with it. */
  readonly id?: string;
  readonly commenting?: Commenting;
}

/** A patch, file by file. */
export function Diff({ part: { files, prose, total }, id, commenting }: DiffProps): JSX.Element {
  return (
    <div class="stack changes">
      <p class="bar">
        <span>
          <b>{counted(total.files, "file")} changed</b> <LineCounts {...total} />
        </span>
        {commenting && (
          <span class="hint">
            Choose a line's number to comment. Arrow keys move between lines.
          </span>
        )}
      </p>
      {id && files.length > 1 && (
        <ul class="lines changed-files" aria-label="Changed files">
          {files.map((file) => (
            <li key={file.at}>
              <a href={`#${id}-${file.at}`}>
                <bdi>{file.path}</bdi>
              </a>{" "}
              <LineCounts {...file} />
            </li>
          ))}
        </ul>
      )}
      {prose && (
        <details>
          <summary class="quiet">Text outside the changes, such as commit messages</summary>
          <pre>{prose}</pre>
        </details>
      )}
      {files.map((file) => (
        <DiffFile
          key={file.rows[0]?.at ?? file.at}
          file={file}
          id={id && `${id}-${file.at}`}
          commenting={commenting}
        />
      ))}
    </div>
  );
}
