import type { Report } from "./hit.ts";
import { labelTest } from "./labels.ts";
import { eachMatch } from "./matches.ts";

// A whole run of digits and separators, so that no phone number is read out of a longer number.
const NUMBER = /(?<![\w.+/)\]-])[+(]?\d[\d ().-]{6,40}\d(?!\w|[.:]\d)/g;
const LABEL = /phone|mobile|whatsapp|telefon|(?<![a-z])(?:tel|fax)(?![a-z])/i;
const NORTH_AMERICAN =
  /^(?:1[ -])?(?:\([2-9]\d\d\) ?[2-9]\d\d[ -]|[2-9]\d\d([.-])[2-9]\d\d\1)\d{4}$/;
const INTERNATIONAL =
  /^\+[1-9]\d{0,2}(?:[ .-]?\(\d{1,4}\)[ -]?|[ .-])\d{1,12}(?:[ .-]\d{2,8}){0,4}$/;
const UNBROKEN = /^\+(?:1[2-9]\d\d[2-9]\d{6}|[2-9]\d{10,12})$/;
/** A decimal, a date or an IP address. */
const OTHER_NUMBER =
  /^\+?(?:\d+\.\d+(?: |$)|\d{4}-\d\d-\d\d(?!\d)|\d\d[.-]\d\d[.-]\d{4}|\d{1,3}(?:\.\d{1,3}){3}$)/;
/** The ranges that North America and Britain keep for fiction, and counting. */
const FICTIONAL = /55501\d\d$|^1?555|(?:7700900|2079460|1632960)\d{3}$|1234567|(\d)\1{6}/;

/** Reports numbers written as only phone numbers are, or labelled as one. */
export function findPhones(text: string, report: Report): void {
  const isLabelled = labelTest(text, LABEL);
  let isDiff: boolean | undefined;
  eachMatch(NUMBER, text, ({ index, 0: run }) => {
    let number = run.startsWith("(") && !run.includes(")") ? run.slice(1) : run;
    // In a diff, a plus at the start of a line only says that the line is new.
    if (number.startsWith("+") && text[index - 1] === "\n" && (isDiff ??= /^@@ -\d/m.test(text))) {
      number = number.slice(1);
    }
    const isShaped = NORTH_AMERICAN.test(number) || UNBROKEN.test(number) ||
      INTERNATIONAL.test(number);
    if (!isShaped && !isLabelled(index)) return;
    const digits = number.replace(/\D/g, "");
    if (digits.length < (isShaped ? 10 : 8) || digits.length > 15) return;
    if (OTHER_NUMBER.test(number) || FICTIONAL.test(digits)) return;
    report("phone", index, "a phone number");
  });
}
