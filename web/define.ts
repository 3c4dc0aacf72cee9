import type { ComponentChildren, FunctionComponent, VNode } from "preact";

/** One request, as middleware, handlers and pages see it. */
export interface Context<State> {
  readonly req: Request;
  readonly url: URL;
  /** The file under `routes/` that answers, if any. Unlike the address, it is not the caller's text. */
  readonly route: string | null;
  /** What `[name]` and `[...name]` matched, percent-decoded. */
  readonly params: Readonly<Record<string, string>>;
  /** This request's own shallow copy of the app's state. */
  readonly state: State;
  readonly info: Deno.ServeHandlerInfo;
  /** What was thrown. Set for `_error` alone. */
  readonly error?: unknown;
  /** Runs the rest of the middleware, then the route. */
  next(): Promise<Response>;
  /** Renders `page` inside `_layout` and `_app`. */
  render(page: VNode, init?: ResponseInit): Promise<Response>;
}

/** What a route may export as `config`. */
export interface RouteConfig {
  /**
   * The file's own pattern and then `{/}?`, by which Fresh lets an address with a parameter end in
   * a slash. Here any address may, so nothing reads it.
   */
  readonly routeOverride: `/${string}{/}?`;
}

/** A handler's request to render its file's page with `data`. */
export interface PageResponse<Data> {
  readonly data: Data;
  readonly status?: number;
  readonly headers?: HeadersInit;
}

export const METHODS = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"] as const;
export type Method = typeof METHODS[number];

export type Handler<State, Data> = (
  ctx: Context<State>,
) => Response | PageResponse<Data> | Promise<Response | PageResponse<Data>>;

/** One handler for each method, or one for them all. */
export type Handlers<State, Data> =
  | Partial<Record<Method, Handler<State, Data>>>
  | Handler<State, Data>;

export type Middleware<State> = (ctx: Context<State>) => Response | Promise<Response>;

export interface PageProps<State, Data> extends Pick<Context<State>, "url" | "params" | "state"> {
  /** Null in `_app` and `_layout`. */
  readonly data: Data;
  /** In `_app` and `_layout`, what it wraps. */
  readonly Component: FunctionComponent;
}

export type Page<State, Data> = (props: PageProps<State, Data>) => ComponentChildren;

type DataOf<Of> = Of extends Handlers<never, infer Data> ? Data : undefined;

/** Functions that return their argument, and give it its types. */
export interface Define<State> {
  handlers<Data = never>(handlers: Handlers<State, Data>): Handlers<State, Data>;
  middleware(middleware: Middleware<State>): Middleware<State>;
  /** `define.page<typeof handler>(...)` types `data` as what the handler returns. */
  page<Of = undefined>(page: Page<State, DataOf<Of>>): Page<State, DataOf<Of>>;
}

export function createDefine<State>(): Define<State> {
  return { handlers: (it) => it, middleware: (it) => it, page: (it) => it };
}
