import assert from "node:assert/strict";
import type { Locator } from "playwright-core";

/** One way for a person to work a page's controls. */
export interface Hands {
  press(control: Locator): Promise<void>;
  type(field: Locator, text: string): Promise<void>;
}

export const MOUSE: Hands = {
  press: (control) => control.click(),
  type: (field, text) => field.click().then(() => field.fill(text)),
};

/** For a tab that was opened with `hasTouch`. */
export const FINGER: Hands = {
  press: (control) => control.tap(),
  type: (field, text) => field.tap().then(() => field.fill(text)),
};

/** Reaches each control with Tab or Shift+Tab, in at most `mostTabs` presses. */
export function keyboard(mostTabs: number): Hands {
  async function reach(control: Locator): Promise<void> {
    const page = control.page();
    await control.and(page.locator(":not(:disabled)")).waitFor();
    for (let tabs = 0;; tabs++) {
      const place = await control.evaluate((it) =>
        document.activeElement!.compareDocumentPosition(it)
      );
      if (place === 0) return;
      assert.ok(tabs < mostTabs, `${control} is far from the focus`);
      await page.keyboard.press(place & PRECEDING ? "Shift+Tab" : "Tab");
    }
  }
  return {
    async press(control): Promise<void> {
      await reach(control);
      const isBox = await control.getAttribute("type") === "checkbox";
      await control.page().keyboard.press(isBox ? "Space" : "Enter");
    },
    async type(field, text): Promise<void> {
      await reach(field);
      await field.page().keyboard.press("ControlOrMeta+a");
      await field.page().keyboard.type(text);
    },
  };
}

/** `Node.DOCUMENT_POSITION_PRECEDING`, which Deno lacks. */
const PRECEDING = 2;
