import type { JSX } from "preact";
import { describeWaiver, type Waiver } from "../../protocol/safety/waivers.ts";
import { Section } from "./section.tsx";

export function Waivers({ allow }: { allow?: readonly Waiver[] }): JSX.Element | null {
  if (!allow?.length) return null;
  return (
    <Section title="Waivers">
      <p class="quiet">
        The requester says that what the scanner finds here is meant to be public.
      </p>
      <ul>
        {allow.map((waiver, index) => (
          <li key={index}>
            <bdi class="file-name">{describeWaiver(waiver)}</bdi>
          </li>
        ))}
      </ul>
    </Section>
  );
}
