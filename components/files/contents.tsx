import type { JSX } from "preact";
import { Diff } from "../diff/diff.tsx";
import type { Preview } from "./preview.ts";

const isLong = (cell: string): boolean => cell.length > 32;

export function Contents({ name, preview }: { name: string; preview: Preview }): JSX.Element {
  if (preview.kind === "none") return <p class="notice">{preview.why}</p>;
  if (preview.kind === "changes") return <Diff part={preview.parts[0]!} />;
  return (
    <>
      {preview.notice && <p class="notice">{preview.notice}</p>}
      <div class="scroll contents" role="group" aria-label={`The contents of ${name}`} tabIndex={0}>
        {preview.kind === "text" && <pre>{preview.text}</pre>}
        {preview.kind === "diff" && (
          <pre class="diff">{preview.lines.map(({ text, kind }, index) => <span key={index} class={kind}>{`${text}\n`}</span>)}</pre>
        )}
        {preview.kind === "table" && (
          <table class={preview.rows.some((row) => row.some(isLong)) ? "wordy" : undefined}>
            <thead>
              <tr>
                {preview.columns.map((column, index) => (
                  <th key={index} scope="col" dir="auto">
                    {column.trim() || `(column ${index + 1})`}
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {preview.rows.map((row, index) => (
                <tr key={index}>
                  {row.map((cell, place) => (
                    <td
                      key={place}
                      class={isLong(cell) ? "long" : "word"}
                      data-column={preview.columns[place]}
                      dir="auto"
                    >
                      {cell}
                    </td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        )}
      </div>
    </>
  );
}
