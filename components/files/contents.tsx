import type { JSX } from "preact";
import type { Preview } from "./preview.ts";

export function Contents({ name, preview }: { name: string; preview: Preview }): JSX.Element {
  if (preview.kind === "none") return <p class="notice">{preview.why}</p>;
  return (
    <>
      {preview.notice && <p class="notice">{preview.notice}</p>}
      <div class="scroll contents" role="group" aria-label={`The contents of ${name}`} tabIndex={0}>
        {preview.kind === "text" && <pre>{preview.text}</pre>}
        {preview.kind === "diff" && (
          <pre class="diff">{preview.lines.map(({ text, kind }, index) => <span key={index} class={kind}>{`${text}\n`}</span>)}</pre>
        )}
        {preview.kind === "table" && (
          <table>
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
                    <td key={place} class={cell.length > 32 ? "long" : "word"} dir="auto">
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
