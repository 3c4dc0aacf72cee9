import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Draft, Mapping } from "./draft.ts";
import type { Message } from "./messages.ts";
import type { MissionEditor } from "./mission_editor.ts";

/** What every part of the form shares. */
export interface Form {
  readonly draft: Draft;
  /** The data of the draft's YAML, which need not be a valid mission. */
  readonly mission: Mapping;
  /** By the place on the page that shows them. */
  readonly messages: ReadonlyMap<string, readonly Message[]>;
  change(how: (draft: Draft) => Partial<Draft>): void;
  edit(how: (editor: MissionEditor) => void): void;
  /** Turns to the YAML, at a line or at the line of a place. */
  showYaml(at: number | string): void;
}

export const FormContext = createContext<Form | undefined>(undefined);

export function useForm(): Form {
  return useContext(FormContext)!;
}
