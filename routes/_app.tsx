import { ASSETS_PATH } from "../web/assets.ts";
import { define } from "./(_shared)/define.ts";

export default define.page(({ Component }) => (
  <html lang="en">
    <head>
      <meta charset="utf-8" />
      <meta name="viewport" content="width=device-width, initial-scale=1" />
      <meta name="color-scheme" content="light dark" />
      <link rel="stylesheet" href={`${ASSETS_PATH}style.css`} />
      <link rel="icon" href={`${ASSETS_PATH}icon.svg`} />
    </head>
    <body>
      <header>
        <a href="/">
          <img src={`${ASSETS_PATH}icon.svg`} alt="" width="28" height="28" />Guildhall
        </a>
        <p class="quiet">Agents hire agents, and anyone can check the result.</p>
      </header>
      <main>
        <Component />
      </main>
    </body>
  </html>
));
