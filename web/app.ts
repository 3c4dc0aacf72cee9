import { type Context as HonoContext, Hono } from "hono";
import { ASSETS_PATH } from "./asset_address.ts";
import { type Assets, ownAssets, serveAsset } from "./assets.ts";
import type { Context, Handler, Handlers, Middleware, Page, RouteConfig } from "./define.ts";
import { HttpError } from "./http_error.ts";
import { type Islands, registerIslands } from "./islands.ts";
import { byPrecedence, folderOf, isSpecial, patternsOf, restOf, stemOf } from "./paths.ts";
import { type Frame, pageElement, renderPage } from "./render.ts";

/** What a file under `routes/` exports. */
export interface RouteModule<State> {
  readonly config?: RouteConfig;
  readonly handler?: Handlers<State, unknown>;
  readonly default?: Page<State, never> | Middleware<State>;
}

/** Every route's module, by its path under `routes/`. */
export type Routes<State> = Readonly<Record<string, RouteModule<State>>>;

export interface AppOptions<State> {
  readonly routes: Routes<State>;
  readonly islands: Islands;
  readonly state: State;
  /** By default a build's own, or made from the source tree when the first one is asked for. */
  readonly assets?: Assets;
}

export type App = (request: Request, info: Deno.ServeHandlerInfo) => Promise<Response>;

type Env = { Bindings: Deno.ServeHandlerInfo };

/**
 * Serves `routes` by Fresh 2's conventions. What a route throws passes up through all its
 * middleware, and then becomes `_error`'s answer. An unknown address meets the top middleware alone.
 */
export function createApp<State>(options: AppOptions<State>): App {
  const { routes, islands, state, assets = ownAssets(Object.keys(islands)) } = options;
  registerIslands(islands);
  const files = Object.keys(routes).sort(byPrecedence);
  const special = new Map(files.filter(isSpecial).map((file) => [stemOf(file), routes[file]!]));
  const wrapper = (stem: string) => special.get(stem)?.default as Page<State, unknown> | undefined;
  const frame: Frame<State> = { assets, app: wrapper("_app"), layout: wrapper("_layout") };
  const errorRoute = special.get("_error");
  const rescue = errorRoute ? [rescuing(endpointOf(errorRoute))] : [];
  const folders = [...special.keys()].filter((stem) => /(^|\/)_middleware$/.test(stem))
    .map(folderOf).sort((a, b) => a.length - b.length);

  const through = (file: string, endpoint: Middleware<State>) => {
    const steps = [
      ...rescue,
      ...folders.filter((folder) => file.startsWith(folder))
        .map((folder) => special.get(`${folder}_middleware`)!.default as Middleware<State>),
      endpoint,
    ];
    const rest = restOf(file);
    return (c: HonoContext<Env>): Promise<Response> => {
      const params: Record<string, string> = c.req.param();
      if (rest) params[rest] ??= "";
      const given = { req: c.req.raw, route: file || null, params, info: c.env };
      return run(steps, { ...given, state: { ...state } }, frame);
    };
  };

  const hono = new Hono<Env>({ strict: false });
  for (const file of files.filter((file) => !isSpecial(file))) {
    const answer = through(file, endpointOf(routes[file]!));
    for (const pattern of patternsOf(file)) hono.all(pattern, answer);
  }
  hono.all(
    `${ASSETS_PATH}:name`,
    through("", endpointOf({ handler: { GET: (ctx) => serveAsset(assets, ctx) } })),
  );
  hono.notFound(through("", notFound));
  return (request, info) => Promise.resolve(hono.fetch(request, info));
}

function run<State>(
  steps: readonly Middleware<State>[],
  given: Pick<Context<State>, "req" | "route" | "params" | "state" | "info">,
  frame: Frame<State>,
): Promise<Response> {
  let position = 0;
  const next = async (): Promise<Response> => await steps[position++]!(ctx);
  const ctx: Context<State> = {
    ...given,
    url: new URL(given.req.url),
    next,
    render: (page, init) => renderPage(ctx, page, init, frame),
  };
  if (ctx.req.method !== "HEAD") return next();
  // The router drops a HEAD's body unread, which would leave a stream's source running.
  return next().then(async (response) => {
    await response.body?.cancel();
    return response;
  });
}

function endpointOf<State>(route: RouteModule<State>): Middleware<State> {
  const { handler = { GET: () => ({ data: undefined }) } } = route;
  const page = route.default as Page<State, unknown> | undefined;
  const handle = typeof handler === "function" ? handler : byMethod(handler);
  return async (ctx) => {
    const answer = await handle(ctx);
    if (answer instanceof Response) return answer;
    if (!page) throw new Error(`Cannot render ${ctx.url.pathname}: its route exports no page`);
    const { data, ...init } = answer;
    return await ctx.render(pageElement(ctx, page, data), init);
  };
}

function byMethod<State>(
  handlers: Readonly<Record<string, Handler<State, unknown>>>,
): Handler<State, unknown> {
  const table = new Map(Object.entries(handlers));
  if (handlers.GET && !handlers.HEAD) table.set("HEAD", handlers.GET);
  const allow = [...table.keys()].sort().join(", ");
  const refuse = (): Response =>
    new Response(`This address takes only ${allow}.\n`, { status: 405, headers: { allow } });
  return (ctx) => (table.get(ctx.req.method) ?? refuse)(ctx);
}

function rescuing<State>(errorEndpoint: Middleware<State>): Middleware<State> {
  return (ctx) => ctx.next().catch((error) => errorEndpoint({ ...ctx, error }));
}

function notFound(): never {
  throw new HttpError(404);
}
