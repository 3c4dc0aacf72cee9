import type { JSX } from "preact";
import { LIMITS } from "../../../protocol/limits.ts";
import { Prose } from "../../prose.tsx";
import { Act, Field } from "../act.tsx";
import { useKeptText } from "../hooks.ts";
import { nameOf } from "./name_of.ts";
import type { FormProps } from "./props.ts";

export function Say({ view, agent, actions, step: { duty } }: FormProps): JSX.Element {
  const [text, setText] = useKeptText(`say ${view.id} ${agent}`);
  const asks = view.requester !== agent;
  const send = (kind: "message" | "question") => (): Promise<void> =>
    actions.say(text, kind).then(() => setText(""));
  const choices = [
    { label: "Send", style: "primary", run: send("message") },
    ...asks ? [{ label: "Ask the requester", run: send("question") }] : [],
  ];
  const spokeAt = view.messages.findLastIndex((message) => message.agent === agent);
  const questions = view.messages.slice(spokeAt + 1).filter(({ kind }) => kind === "question");
  return (
    <>
      {duty && questions.map((question) => (
        <blockquote key={question.seq}>
          <Prose text={question.text} />
          <p class="hint">
            <bdi>{nameOf(view, question.agent)}</bdi>
          </p>
        </blockquote>
      ))}
      <Act choices={choices} fieldOf={() => "text"}>
        <Field name="text" label={duty ? "Your answer" : "Your message"}>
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
