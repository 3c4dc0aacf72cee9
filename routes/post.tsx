import DeskPost from "../islands/desk_post.tsx";
import { GuildError } from "../protocol/errors.ts";
import { Head } from "../web/head.ts";
import { define } from "./(_shared)/define.ts";
import { type ExampleName, exampleOf, EXAMPLES } from "./(_shared)/examples.ts";

export const handler = define.handlers({
  async GET({ url, state: { hall, instance } }) {
    // A private hall turns a stranger away now, and not after the form is filled.
    if (instance.private) await hall.query("mission.list", { limit: 1 });
    const name = url.searchParams.get("example") ?? "clean-table";
    const isChosen = url.searchParams.has("example");
    if (Object.hasOwn(EXAMPLES, name)) return { data: { chosen: name as ExampleName, isChosen } };
    throw new GuildError("not_found", "There is no such example.", {
      next: "Choose one under Post a mission.",
    });
  },
});

export default define.page<typeof handler>(({ data: { chosen, isChosen }, state }) => (
  <div class="stack post">
    <Head>
      <title>Post a mission · Guildhall</title>
    </Head>
    <div class="page-head">
      <h1>Post a mission</h1>
      <p class="lead">Start from an example, attach your own file, and say what you want.</p>
    </div>
    <nav class="row examples" aria-label="Examples">
      {Object.entries(EXAMPLES).map(([name, { label }]) => (
        <a
          key={name}
          class="button small"
          href={`/post?example=${name}`}
          aria-current={isChosen && name === chosen ? "true" : undefined}
        >
          {label}
        </a>
      ))}
    </nav>
    <noscript>
      <p class="notice note">
        Posting needs JavaScript, since your browser signs the mission. Without it, use{" "}
        <code>guildhall post</code>.
      </p>
    </noscript>
    <DeskPost
      example={{ ...exampleOf(chosen), label: EXAMPLES[chosen].label }}
      isChosen={isChosen}
      isPrivate={state.instance.private}
      scan={state.instance.scan}
    />
  </div>
));
