import { morph } from "./morph.ts";

/**
 * In the browser: takes the server's present rendering of each element that has `data-live` and an
 * id, so that there is only one way to draw a page. Says whether it could. Only the web layer knows
 * where an island begins and how it gets new props, so this is its job.
 */
export async function refreshRegions(signal: AbortSignal): Promise<boolean> {
  const html = await fetch(location.href, { cache: "no-store", signal })
    .then((response) => response.text()).catch(() => "");
  if (signal.aborted) return false;
  // An error page has no such region.
  const regions = new DOMParser().parseFromString(html, "text/html").querySelectorAll(
    "[data-live]",
  );
  for (const wanted of regions) {
    const shown = document.getElementById(wanted.id);
    if (shown) morph(shown, wanted);
  }
  return regions.length > 0;
}
