import { type Context as HonoContext, Hono } from "hono";
import { GuildError } from "../protocol/errors.ts";
import { ASSETS_PATH } from "./asset_address.ts";
import { type Assets, ownAssets, serveAsset } from "./assets.ts";
import type { Context, Handler, Handlers, Middleware, Page } from "./define.ts";
import { type Islands, registerIslands } from "./islands.ts";
import { byPrecedence, folderOf, isSpecial, patternsOf, restOf, stemOf } from "./paths.ts";
import { type Frame, renderPage } from "./render.ts";

/** What a file under `routes/` exports. */
export interface RouteModule<State> {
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
 * Serves `routes` by Fresh 2's conventions. What a route throws passes up through the middleware
 * of its subfolders, and then becomes `_error`'s answer, so the top middleware sees every response.
 */
export function createApp<State>(options: AppOptions<State>): App {
  const { routes, islands, state, assets = ownAssets(Object.keys(islands)) } = options;
  registerIslands(islands);
  const files = Object.keys(routes).sort(byPrecedence);
  const special = new Map(files.filter(isSpecial).map((file) => [stemOf(file), routes[file]!]));
  const wrappers = ["_app", "_layout"].flatMap((stem) => special.get(stem)?.default ?? []);
  const frame: Frame<State> = { assets, wrappers: wrappers as Page<State, unknown>[] };
  const errorRoute = special.get("_error");
  const rescue = errorRoute ? [rescuing(endpointOf(errorRoute, frame))] : [];
  const folders = [...special.keys()].filter((stem) => stem.endsWith("/_middleware")).map(folderOf)
    .sort((a, b) => a.length - b.length);
  const middlewareOf = (folder: string): Middleware<State> | undefined =>
    special.get(`${folder}_middleware`)?.default as Middleware<State> | undefined;
  const top = middlewareOf("");

  const hono = new Hono<Env>({ strict: false });
  const through = (file: string, endpoint: Middleware<State>) => {
    const steps = [
      ...top ? [...rescue, top] : [],
      ...rescue,
      ...folders.filter((folder) => file.startsWith(folder)).map((folder) => middlewareOf(folder)!),
      endpoint,
    ];
    const rest = restOf(file);
    return (c: HonoContext<Env>): Promise<Response> => {
      const params: Record<string, string> = c.req.param();
      if (rest) params[rest] ??= "";
      return run(steps, file, c.req.raw, params, { ...state }, c.env);
    };
  };
  const add = (file: string, endpoint: Middleware<State>): void => {
    for (const pattern of patternsOf(file)) hono.all(pattern, through(file, endpoint));
  };

  for (const file of files) if (!isSpecial(file)) add(file, endpointOf(routes[file]!, frame));
  hono.all(
    `${ASSETS_PATH}:name`,
    through("", endpointOf({ handler: { GET: (ctx) => serveAsset(assets, ctx) } }, frame)),
  );
  const missing = ["", ...folders].reverse().map((folder) => ({
    prefix: `/${folder}`,
    answer: through(folder, notFound),
  }));
  hono.notFound((c) =>
    missing.find(({ prefix }) => `${c.req.path}/`.startsWith(prefix))!.answer(c)
  );
  return (request, info) => Promise.resolve(hono.fetch(request, info));
}

function run<State>(
  steps: readonly Middleware<State>[],
  route: string,
  req: Request,
  params: Record<string, string>,
  state: State,
  info: Deno.ServeHandlerInfo,
): Promise<Response> {
  let position = 0;
  const next = async (): Promise<Response> => await steps[position++]!(ctx);
  const ctx: Context<State> = { req, url: new URL(req.url), route, params, state, info, next };
  if (req.method !== "HEAD") return next();
  // The router drops a HEAD's body unread, which would leave a stream's source running.
  return next().then(async (response) => {
    await response.body?.cancel();
    return response;
  });
}

function endpointOf<State>(
  route: RouteModule<State>,
  frame: Frame<State>,
): Middleware<State> {
  const { handler = { GET: () => ({ data: undefined }) } } = route;
  const page = route.default as Page<State, unknown> | undefined;
  const handle = typeof handler === "function" ? handler : byMethod(handler);
  return async (ctx) => {
    const answer = await handle(ctx);
    if (answer instanceof Response) return answer;
    if (!page) throw new Error(`Cannot render ${ctx.url.pathname}: its route exports no page`);
    return await renderPage(ctx, answer, page, frame);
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
  throw new GuildError("not_found", "There is nothing at this address.", {
    next: "Check the address, or start from the board.",
  });
}
