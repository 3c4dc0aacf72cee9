import { type ComponentChildren, Fragment, h, type VNode } from "preact";
import { jsxTemplate } from "preact/jsx-runtime";
import { renderToString } from "preact-render-to-string";
import { ASSETS_PATH, AssetVersions, versioned } from "./asset_address.ts";
import type { Assets } from "./assets.ts";
import { CLIENT_ENTRY } from "./bundle.ts";
import type { Context, Page, PageProps } from "./define.ts";
import { HeadElements } from "./head.ts";
import { IslandListener } from "./islands.ts";
import { STYLESHEET } from "./styles.ts";

/** What every page is rendered with. */
export interface Frame<State> {
  readonly assets: Assets;
  readonly app?: Page<State, unknown>;
  readonly layout?: Page<State, unknown>;
}

/** `page` as an element. If it is `_app` or `_layout`, `inner` is what it wraps. */
export function pageElement<State>(
  { url, params, state }: Context<State>,
  page: Page<State, unknown>,
  data: unknown,
  inner?: VNode,
): VNode {
  const props: PageProps<State, unknown> = { url, params, state, data, Component: () => inner };
  return h(page, props) as VNode;
}

/**
 * Renders `page` inside `_layout`, and then `_app` around that text. So, as in Fresh, a context
 * that `_app` provides reaches no page. The document names a script only if it holds an island.
 */
export async function renderPage<State>(
  ctx: Context<State>,
  page: VNode,
  init: ResponseInit | undefined,
  { assets, app, layout }: Frame<State>,
): Promise<Response> {
  // Loaded first, so that even the first page names its version.
  await assets.find(STYLESHEET);
  const head: ComponentChildren[] = [];
  let hydrates = false;
  const renderIn = (wrapper: Page<State, unknown> | undefined, inner: VNode): string =>
    renderToString(h(
      AssetVersions.Provider,
      { value: assets.versionOf },
      h(
        HeadElements.Provider,
        { value: head },
        h(
          IslandListener.Provider,
          { value: () => hydrates = true },
          wrapper ? pageElement(ctx, wrapper, null, inner) : inner,
        ),
      ),
    ));
  const html = renderIn(app, jsxTemplate([renderIn(layout, page)]));
  const src = ASSETS_PATH + versioned(CLIENT_ENTRY, assets.versionOf(CLIENT_ENTRY));
  if (hydrates) head.push(h("script", { type: "module", src }));
  // A function, since a replacement string would expand the `$&` in somebody's title.
  const whole = html.replace("</head>", (end) => renderToString(h(Fragment, null, head)) + end);
  const response = new Response(`<!DOCTYPE html>${whole}`, init);
  response.headers.set("content-type", "text/html; charset=utf-8");
  return response;
}
