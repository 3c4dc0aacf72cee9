import type { GuildError } from "../../protocol/errors.ts";
import { OwnerName } from "../../protocol/mission/names.ts";

/** A form that the hall refused, in the page's own words. */
export interface Mistake {
  readonly message: string;
  /** What was typed as a new owner's name, if the fault is in that. */
  readonly typedName?: string;
}

/**
 * Words a refusal of one of the account's forms. The hall's own cures name commands and flags, and
 * these name what is on the page.
 */
export function mistakeOf(refusal: GuildError, form: URLSearchParams): Mistake {
  const { code, message, where, next } = refusal;
  const asGiven = `${message} ${next}`;
  if (code === "not_signed_in") {
    return { message: "Nothing was done, since you are no longer signed in." };
  }
  if (code === "foreign_origin") {
    return { message: "Nothing was done, since that form was out of date. Try again here." };
  }
  if (form.get("do") !== "invite") return { message: asGiven };
  if (form.has("again")) {
    return {
      message: code === "wrong_state" ? "That owner has been dismissed." : asGiven,
    };
  }
  const typedName = form.get("name") ?? "";
  if (where !== "name") return { typedName, message: asGiven };
  if (code === "wrong_state") {
    const cure = "Choose another. If that owner has lost their link, press New link under Owners.";
    return { typedName, message: `${message} ${cure}` };
  }
  const near = nearestName(typedName);
  return {
    typedName,
    message: typedName.trim() === ""
      ? "Give the owner a name."
      : `"${typedName}" cannot be an owner's name.${near ? ` Try "${near}".` : ""}`,
  };
}

/** `jose-luis` for `José Luis`. */
function nearestName(typed: string): string | undefined {
  const plain = typed.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  const joined = plain.replace(/[^a-z0-9._]+/g, "-").replace(/^[._-]+|-$/g, "");
  return OwnerName.safeParse(joined.slice(0, 48)).data;
}
