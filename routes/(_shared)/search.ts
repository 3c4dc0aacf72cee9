/** The named fields of an address's query. An empty one, as a form sends it, is absent. */
export function searchOf<Name extends string>(
  url: URL,
  ...names: Name[]
): Partial<Record<Name, string>> {
  const fields: Partial<Record<Name, string>> = {};
  for (const name of names) fields[name] = url.searchParams.get(name)?.trim() || undefined;
  return fields;
}
