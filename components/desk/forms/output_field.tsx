import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { invalid, type Problem } from "../../../protocol/errors.ts";
import { LIMITS } from "../../../protocol/limits.ts";
import { utf8 } from "../../../protocol/text/decode.ts";
import { formatSize } from "../../measures.tsx";
import { Field } from "../act.tsx";
import { useKeptText } from "../hooks.ts";

const LARGEST = formatSize(LIMITS.fileBytes);

/** One output, as a file or as text that is typed here and kept under `keptAs`. */
export function OutputField(
  { name, keptAs, onChange }: { name: string; keptAs: string; onChange(): void },
): JSX.Element {
  const [text, setText] = useKeptText(keptAs);
  const [typing, setTyping] = useState(text !== "");
  const [switched, setSwitched] = useState(false);
  const root = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (switched) root.current!.querySelector<HTMLElement>("input, textarea")!.focus();
  }, [typing]);
  return (
    <div ref={root} class="stack output-field">
      <Field
        name={name}
        label={name}
        hint={typing ? undefined : `A file of up to ${LARGEST}. It is delivered under this name.`}
      >
        {typing
          ? (
            <textarea
              name={name}
              class="code"
              rows={8}
              value={text}
              onInput={(event) => (setText(event.currentTarget.value), onChange())}
            />
          )
          : <input type="file" name={name} onChange={onChange} />}
      </Field>
      <div class="row">
        <button
          type="button"
          class="small"
          onClick={() => (setTyping(!typing), setSwitched(true), onChange())}
        >
          {typing ? "Choose a file instead" : "Write it here instead"}
          <span class="unseen">{`: ${name}`}</span>
        </button>
      </div>
    </div>
  );
}

/** What the fields called `names` hold. Refuses an empty one if it needs `all`, or if all are. */
export async function readOutputs(
  fields: FormData,
  names: readonly string[],
  needs: "all" | "some",
): Promise<{ name: string; bytes: Uint8Array }[]> {
  const isGiven = (name: string): boolean => {
    const given = fields.get(name)!;
    return (typeof given === "string" ? given : given.name) !== "";
  };
  const outputs = [];
  const problems: Problem[] = [];
  for (const name of needs === "some" && names.some(isGiven) ? names.filter(isGiven) : names) {
    const given = fields.get(name)!;
    const fault = (message: string): void => void problems.push({ where: name, message });
    if (!isGiven(name)) fault("Choose a file, or write it here.");
    else if (typeof given === "string") outputs.push({ name, bytes: utf8(given) });
    else if (given.size > LIMITS.fileBytes) fault(`It is over ${LARGEST}. Choose a smaller file.`);
    else {
      // A browser refuses to read a file that was edited after it was chosen.
      const content = await given.arrayBuffer().catch(() => undefined);
      if (content) outputs.push({ name, bytes: new Uint8Array(content) });
      else fault("It has changed or moved since you chose it. Choose it again.");
    }
  }
  if (problems.length > 0) throw invalid("The delivery", problems);
  return outputs;
}
