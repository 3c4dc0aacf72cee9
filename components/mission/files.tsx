import type { JSX } from "preact";
import { fileAddress, previewAddress } from "../addresses.ts";
import { Contents } from "../files/contents.tsx";
import type { Preview } from "../files/preview.ts";
import type { ListedFile } from "../files/listed_files.ts";
import { formatSize } from "../measures.tsx";
import { Section } from "./section.tsx";

type ShownFile = ListedFile & { readonly preview?: Preview; readonly removed?: boolean };

export function Files(
  { mission, files }: { mission: string; files: readonly ShownFile[] },
): JSX.Element | null {
  if (files.length === 0) return null;
  return (
    <Section title="Files">
      <ul class="cards">
        {files.map(({ name, about, file, preview, removed }, index) => (
          <li key={index} id={`file-${encodeURIComponent(name)}`} class="card stack file">
            <div class="bar">
              <p>
                {file
                  ? (
                    <a
                      class="file-name"
                      href={previewAddress(mission, file.digest, name)}
                      dir="auto"
                    >
                      {name}
                    </a>
                  )
                  : <bdi class="file-name">{name}</bdi>}{" "}
                <span class="quiet">{about}{file && ` · ${formatSize(file.size)}`}</span>
              </p>
              {file && (
                <a class="button small" href={fileAddress(mission, file.digest, name)} download>
                  Download<span class="unseen">{` ${name}`}</span>
                </a>
              )}
            </div>
            {removed && <p class="notice">This file was removed.</p>}
            {preview && <Contents name={name} preview={preview} />}
            {preview?.kind === "changes" && (
              <a href={previewAddress(mission, file!.digest, name)}>
                Review the changes<span class="unseen">{` in ${name}`}</span>
              </a>
            )}
            {preview && "cut" in preview && preview.cut && (
              <p class="quiet">This is only a part. Open the file for more.</p>
            )}
          </li>
        ))}
      </ul>
    </Section>
  );
}
