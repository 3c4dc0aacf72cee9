import type { JSX } from "preact";
import { fileAddress } from "../addresses.ts";
import { formatSize } from "../measures.tsx";

export interface Output {
  readonly name: string;
  readonly file: { readonly digest: string; readonly size: number };
}

export function Downloads(
  { mission, outputs }: { mission: string; outputs: readonly Output[] },
): JSX.Element {
  return (
    <div class="row">
      {outputs.map(({ name, file }) => (
        <a key={name} class="button small" href={fileAddress(mission, file.digest, name)} download>
          <span>
            Download <bdi>{name}</bdi>
          </span>
          <span class="hint word">{formatSize(file.size)}</span>
        </a>
      ))}
    </div>
  );
}
