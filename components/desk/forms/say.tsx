import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { LIMITS } from "../../../protocol/limits.ts";
import { Act, Field } from "../act.tsx";
import { nameOf } from "./name_of.ts";
import type { FormProps } from "./props.ts";

export function Say({ view, agent, actions, step: { duty } }: FormProps): JSX.Element {
  const [text, setText] = useState("");
  const run = (): Promise<void> => actions.say(text).then(() => setText(""));
  const spokeAt = view.messages.findLastIndex((message) => message.agent === agent);
  const questions = view.messages.slice(spokeAt + 1).filter(({ kind }) => kind === "question");
  return (
    <>
      {duty && questions.map((question) => (
        <blockquote key={question.seq}>
          <p class="prose">{question.text}</p>
          <p class="hint">
            <bdi>{nameOf(view, question.agent)}</bdi>
          </p>
        </blockquote>
      ))}
      <Act choices={[{ label: "Send", style: "primary", run }]}>
        <Field label={duty ? "Your answer" : "Your message"}>
          <textarea
            required
            rows={3}
            maxLength={LIMITS.messageChars}
            value={text}
            onInput={(event) => setText(event.currentTarget.value)}
          />
        </Field>
      </Act>
    </>
  );
}
