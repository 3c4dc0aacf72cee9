import type { JSX } from "preact";
import { fileAddress, previewAddress } from "../addresses.ts";
import { formatSize } from "../measures.tsx";

export interface Output {
  readonly name: string;
  readonly file: { readonly digest: string; readonly size: number };
  readonly removed?: boolean;
}

export function Downloads(
  { mission, outputs }: { mission: string; outputs: readonly Output[] },
): JSX.Element {
  return (
    <ul class="lines">
      {outputs.map(({ name, file, removed }) =>
        removed
          ? (
            <li key={name}>
              <bdi>{name}</bdi> was removed.
            </li>
          )
          : (
            <li key={name} class="row output">
              <a
                class="button small"
                href={fileAddress(mission, file.digest, name)}
                aria-label={`Download ${name}`}
                download
              >
                Download
              </a>
              <a href={previewAddress(mission, file.digest, name)}>
                <bdi>{name}</bdi>
              </a>
              <span class="hint word">{formatSize(file.size)}</span>
            </li>
          )
      )}
    </ul>
  );
}
