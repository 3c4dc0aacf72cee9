import { Buffer } from "node:buffer";

/** A club's list as somebody kept it: a repeated row, mixed dates and an empty cell. */
export const MEMBERS = [
  ["member_no", "name", "joined", "fee", "active", "town"],
  ["007", "Zoë Müller", "2024-03-01", "12.50", "yes", "Köln"],
  ["012", "Ana Silva", "14/02/2023", "30", "no", ""],
  ["012", "Ana Silva", "14/02/2023", "30", "no", ""],
  ["031", "Li Wei", "2022-11-30", "7.25", "yes", "Leeds"],
];

/** The columns that the form should propose for `MEMBERS`. */
export const MEMBER_COLUMNS = {
  member_no: "string",
  name: "string",
  joined: "date",
  fee: "number",
  active: "boolean",
  town: { type: "string", optional: true },
};

export const CLEAN_MEMBERS = `member_no,name,joined,fee,active,town
007,Zoë Müller,2024-03-01,12.50,true,Köln
012,Ana Silva,2023-02-14,30,false,
031,Li Wei,2022-11-30,7.25,true,Leeds
`;

export const delimited = (rows, delimiter = ",", end = "\n") =>
  rows.map((row) => row.join(delimiter) + end).join("");

/** `MEMBERS`, in each way that a spreadsheet saves it. */
export const SAVED_MEMBERS = {
  "plain": Buffer.from(delimited(MEMBERS)),
  "with a byte order mark and CRLF": Buffer.from(`\ufeff${delimited(MEMBERS, ",", "\r\n")}`),
  "with CR alone": Buffer.from(delimited(MEMBERS, ",", "\r")),
  "with semicolons and decimal commas": Buffer.from(delimited(MEMBERS, ";").replaceAll(".", ",")),
  "with a sep line": Buffer.from(`sep=;\r\n${delimited(MEMBERS, ";", "\r\n")}`),
  "as UTF-16 with tabs": Buffer.from(`\ufeff${delimited(MEMBERS, "\t", "\r\n")}`, "utf16le"),
  "as Windows-1252": Buffer.from(delimited(MEMBERS), "latin1"),
  "all quoted": Buffer.from(delimited(MEMBERS.map((row) => row.map((cell) => `"${cell}"`)))),
  "under a title": Buffer.from(`Our members,,,,,\n,,,,,\n${delimited(MEMBERS)},,,,,\n`),
  "with empty columns": Buffer.from(delimited(MEMBERS, ",", ",,\n")),
};

/** A file as Playwright hands it to a page. */
export const upload = (name, content) => (
  { name, mimeType: "application/octet-stream", buffer: Buffer.from(content) }
);
