import { type ComponentChildren, Fragment, h, type VNode } from "preact";
import { renderToString } from "preact-render-to-string";
import { ASSETS_PATH, AssetVersions, versioned } from "./asset_address.ts";
import type { Assets } from "./assets.ts";
import { CLIENT_ENTRY } from "./bundle.ts";
import type { Context, Page, PageProps, PageResponse } from "./define.ts";
import { HeadElements } from "./head.ts";
import { IslandListener } from "./islands.ts";
import { STYLESHEET } from "./styles.ts";

/** What every page is rendered with. */
export interface Frame<State> {
  readonly assets: Assets;
  /** `_app` and then `_layout`, if there are such. */
  readonly wrappers: readonly Page<State, unknown>[];
}

/** Renders `page` inside its wrappers. The document names a script only if it holds an island. */
export async function renderPage<State>(
  { url, params, state }: Context<State>,
  { data, status = 200, headers }: PageResponse<unknown>,
  page: Page<State, unknown>,
  { assets, wrappers }: Frame<State>,
): Promise<Response> {
  // Loaded first, so that even the first page names its version.
  await assets.find(STYLESHEET);
  const nest = (
    [outer, ...inner]: readonly Page<State, unknown>[],
  ): VNode<PageProps<State, unknown>> =>
    h<PageProps<State, unknown>>(outer!, {
      url,
      params,
      state,
      data,
      Component: () => nest(inner),
    });
  const head: ComponentChildren[] = [];
  let hydrates = false;
  const html = renderToString(h(
    AssetVersions.Provider,
    { value: assets.versionOf },
    h(
      HeadElements.Provider,
      { value: head },
      h(IslandListener.Provider, { value: () => hydrates = true }, nest([...wrappers, page])),
    ),
  ));
  const src = ASSETS_PATH + versioned(CLIENT_ENTRY, assets.versionOf(CLIENT_ENTRY));
  if (hydrates) head.push(h("script", { type: "module", src }));
  // A function, since a replacement string would expand the `$&` in somebody's title.
  const whole = html.replace("</head>", (end) => renderToString(h(Fragment, null, head)) + end);
  const response = new Response(`<!DOCTYPE html>${whole}`, { status, headers });
  response.headers.set("content-type", "text/html; charset=utf-8");
  return response;
}
