import type { Report } from "./hit.ts";
import { labelTest } from "./labels.ts";
import { eachMatch } from "./matches.ts";

/** Reports card numbers, bank accounts and US social security numbers. */
export function findPersonalIds(text: string, report: Report): void {
  findCards(text, report);
  findIbans(text, report);
  findSocialSecurityNumbers(text, report);
}

const CARD =
  /(?<![\w.-]|\d )[2-6]\d{3}(?:\d{11,12}|([ -])(?:\d{4}\1\d{4}\1\d{4}|\d{6}\1\d{5}))(?!\w|[ .-]\d{3})/g;
const CARD_LABEL = /(?<![a-z])(?:(?:credit|debit|master)?card(?![ _-]?id)|(?:visa|amex|cc|pan)\b)/i;
/** Visa, Mastercard, American Express, JCB, Discover and UnionPay. */
const ISSUER = /^(?:(?:4\d|5[1-5]|2[2-7]|35|6[0245])\d{14}|3[47]\d{13})$/;
/** Processors' test numbers repeat a short pattern, which no issued card does. The rest are listed. */
const TEST_CARD = new RegExp(
  "(\\d\\d)\\1{3}|(\\d)\\2{5}|^(?:5105105105105100|378282246310005|371449635398431|" +
    "378734493671000|6011000990139424|3530111333300000|3566002020360505|4000056655665556|" +
    "2223003122003222|5200828282828210)$",
);

function findCards(text: string, report: Report): void {
  const isLabelled = labelTest(text, CARD_LABEL);
  eachMatch(CARD, text, ({ index, 0: number, 1: separator }) => {
    const digits = separator ? number.replaceAll(separator, "") : number;
    if (!ISSUER.test(digits) || !passesLuhn(digits) || TEST_CARD.test(digits)) return;
    // Four numbers alone on a line, among others like it, are a row of a table.
    const isGrouped = separator === "-" || (separator === " " && !isRow(text, index, number));
    if (isGrouped || isLabelled(index)) report("personal_id", index, "a payment card number");
  });
}

function isRow(text: string, index: number, number: string): boolean {
  const end = index + number.length;
  return /\d\s+$/.test(text.slice(Math.max(0, index - 8), index)) ||
    /^\s+\d{4} /.test(text.slice(end, end + 12));
}

function passesLuhn(digits: string): boolean {
  let sum = 0;
  for (let place = 0; place < digits.length; place++) {
    const value = Number(digits[digits.length - 1 - place]) * (place % 2 + 1);
    sum += value > 9 ? value - 9 : value;
  }
  return sum % 10 === 0;
}

const IBAN = /(?<![\w+/-])[A-Z]{2}\d\d(?: ?[A-Z0-9]{4}){2,7}(?: ?[A-Z0-9]{1,3})?/g;
const IBAN_LENGTHS: ReadonlyMap<string, number> = new Map(
  ("AE23 AT20 BE16 BG22 BR29 CH21 CY28 CZ24 DE22 DK18 EE20 ES24 FI18 FR27 GB22 GR27 HR21 HU28 " +
    "IE22 IL23 IS26 IT27 LI21 LT20 LU20 LV21 MT31 NL18 NO15 PK24 PL28 PT25 RO24 RS22 SA24 SE24 " +
    "SI19 SK24 TR26 UA29").split(" ").map((entry) => [entry.slice(0, 2), Number(entry.slice(2))]),
);
/** The account parts of the samples that documentation repeats, most from the IBAN registry. */
const SAMPLE_IBAN = new RegExp(
  "12345678|370400440532013000|NWBK60161331926819|ABNA0417164300|0500013M02606|86011117947|" +
    "539007547034|00762011623852957|21000418450200051332|1904300234573201",
);

function findIbans(text: string, report: Report): void {
  eachMatch(IBAN, text, ({ index, 0: written }) => {
    const length = IBAN_LENGTHS.get(written.slice(0, 2));
    if (length === undefined || /\w/.test(text[index + written.length] ?? "")) return;
    const compact = written.replaceAll(" ", "");
    // In groups, the next word in capitals looks like one more group.
    const iban = compact === written ? compact : compact.slice(0, length);
    if (iban.length !== length || !passesMod97(iban) || SAMPLE_IBAN.test(iban)) return;
    report("personal_id", index, "a bank account number (IBAN)");
  });
}

function passesMod97(iban: string): boolean {
  let remainder = 0;
  for (const char of iban.slice(4) + iban.slice(0, 4)) {
    const value = parseInt(char, 36);
    remainder = (remainder * (value > 9 ? 100 : 10) + value) % 97;
  }
  return remainder === 1;
}

const SSN = /(?<![\w.-])(?!000|666|9)\d{3}([ -]?)(?!00)\d\d\1(?!0000)\d{4}(?![\w-])/g;
const SSN_LABEL = /(?<![a-z])ssn|social[ _-]?security/i;
const SAMPLE_SSN = /^(?:123456789|078051120|219099999|111223333|(\d)\1{8})$/;

/** These have no checksum, so they count only under a label. */
function findSocialSecurityNumbers(text: string, report: Report): void {
  const isLabelled = labelTest(text, SSN_LABEL);
  eachMatch(SSN, text, ({ index, 0: number }) => {
    if (!isLabelled(index) || SAMPLE_SSN.test(number.replace(/\D/g, ""))) return;
    report("personal_id", index, "a social security number");
  });
}
