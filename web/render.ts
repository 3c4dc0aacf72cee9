import { type ComponentChildren, Fragment, h } from "preact";
import { renderToString } from "preact-render-to-string";
import { ASSETS_PATH } from "./assets.ts";
import { CLIENT_ENTRY } from "./bundle.ts";
import type { Context, Page, PageProps, PageResponse } from "./define.ts";
import { HeadElements } from "./head.ts";
import { IslandListener } from "./islands.ts";

/** Renders `page` inside `shell`. The document names a script only if it holds an island. */
export function renderPage<State>(
  { url, params, state }: Context<State>,
  { data, status = 200, headers }: PageResponse<unknown>,
  page: Page<State, unknown>,
  shell: Page<State, unknown> | undefined,
): Response {
  const props: PageProps<State, unknown> = {
    url,
    params,
    state,
    data,
    Component: () => h(page, props),
  };
  const head: ComponentChildren[] = [];
  let hydrates = false;
  const html = renderToString(h(
    HeadElements.Provider,
    { value: head },
    h(IslandListener.Provider, { value: () => hydrates = true }, h(shell ?? page, props)),
  ));
  if (hydrates) head.push(h("script", { type: "module", src: ASSETS_PATH + CLIENT_ENTRY }));
  // A function, since a replacement string would expand the `$&` in somebody's title.
  const whole = html.replace("</head>", (end) => renderToString(h(Fragment, null, head)) + end);
  const response = new Response(`<!DOCTYPE html>${whole}`, { status, headers });
  response.headers.set("content-type", "text/html; charset=utf-8");
  return response;
}
