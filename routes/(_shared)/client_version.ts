import { invalid } from "../../protocol/errors.ts";
import { VERSION_HEADER, VERSION_PARAMETER } from "../../protocol/versions.ts";

/** The newest rules version that a program says it knows. One that names none knows version 1. */
export function clientVersionOf({ req, url }: { req: Request; url: URL }): number {
  const named = req.headers.get(VERSION_HEADER) ?? url.searchParams.get(VERSION_PARAMETER) ?? "1";
  if (/^[1-9]\d{0,5}$/.test(named)) return Number(named);
  const message = "must be a rules version, which is a whole number such as 2";
  throw invalid("The request", [{ where: VERSION_HEADER, message }]);
}

/** A request's query, as the input of an operation. */
export function queryOf(url: URL): Record<string, string> {
  const { [VERSION_PARAMETER]: _, ...query } = Object.fromEntries(url.searchParams);
  return query;
}
