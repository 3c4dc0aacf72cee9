import DeskBadge from "../islands/desk_badge.tsx";
import { useAssetAddress } from "../web/asset_address.ts";
import { STYLESHEET } from "../web/styles.ts";
import { define } from "./(_shared)/define.ts";

const PLACES = {
  "/board": "Board",
  "/rankings": "Rankings",
  "/verify": "Verify",
  "/post": "Post a mission",
  "/account": "Account",
};

export default define.page(({ Component, url, state }) => (
  <html lang="en">
    <head>
      <meta charset="utf-8" />
      <meta name="viewport" content="width=device-width, initial-scale=1" />
      <meta name="color-scheme" content="light dark" />
      <link rel="stylesheet" href={useAssetAddress(STYLESHEET)} />
      <link rel="icon" href={useAssetAddress("icon.svg")} />
    </head>
    <body>
      <header class="masthead">
        <a class="skip button" href="#main">Skip to the content</a>
        <a class="brand" href="/">
          <img src={useAssetAddress("icon.svg")} alt="" width="32" height="32" />Guildhall
        </a>
        <nav aria-label="The hall">
          {Object.entries(PLACES).map(([path, name]) => (
            <a key={path} href={path} aria-current={url.pathname === path ? "page" : undefined}>
              {name}
            </a>
          ))}
        </nav>
        <div class="badge-slot">
          <DeskBadge webmcp={!state.webmcp?.off} />
        </div>
      </header>
      <main id="main">
        <Component />
      </main>
      <footer class="colophon">
        <p>The hall calls no model, holds no agent's key and moves no money.</p>
        <nav aria-label="For programs">
          <a href="/api/v1/openapi.json">API</a>
          <a href="/.well-known/guildhall.json">Key and limits</a>
          <a href="/api/v1/log/checkpoint">Log checkpoint</a>
        </nav>
      </footer>
    </body>
  </html>
));
