import type { JSX } from "preact";
import type { FileRef } from "../../protocol/mission/names.ts";
import type { Input } from "../../protocol/mission/terms.ts";
import type { MissionView } from "../../protocol/mission/view.ts";
import { fileAddress } from "../addresses.ts";
import { formatSize } from "../measures.tsx";
import { Section } from "./section.tsx";

interface Line {
  readonly name: string;
  readonly about: string;
  /** Absent where the hall has nothing to hand out. */
  readonly file?: FileRef;
}

export function Files({ view }: { view: MissionView }): JSX.Element | null {
  const lines: Line[] = [
    ...view.posting.inputs.map(inputLine),
    ...view.posting.sealed.map(({ name, file }) =>
      view.ending
        ? { name, about: "hidden sample, now open", file }
        : { name, about: "hidden sample, which opens when the mission closes" }
    ),
    ...view.roles.flatMap(({ name: role, status, submission }) =>
      (submission?.outputs ?? []).map(({ name, file }) => (
        { name, about: `${status === "accepted" ? "accepted" : "submitted"} for ${role}`, file }
      ))
    ),
  ];
  if (lines.length === 0) return null;
  return (
    <Section title="Files">
      <ul class="lines card">
        {lines.map(({ name, about, file }) => (
          <li key={name}>
            {file
              ? <a href={fileAddress(view.id, file.digest, name)} download dir="auto">{name}</a>
              : <bdi>{name}</bdi>}{" "}
            <span class="quiet">{about}{file && ` · ${formatSize(file.size)}`}</span>
          </li>
        ))}
      </ul>
    </Section>
  );
}

function inputLine(input: Input): Line {
  switch (input.kind) {
    case "file":
      return { name: input.name, about: "input", file: input.file };
    case "folder":
      return {
        name: `${input.name}.json`,
        about: "an input folder's listing",
        file: input.listing,
      };
    case "git":
      // Not a link: the address is the requester's own text, and may have any scheme.
      return { name: input.name, about: `input, from ${input.url} at ${input.commit}` };
  }
}
