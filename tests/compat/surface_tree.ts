// A surface is a tree of names: a command holds its options, a tool its fields, a class its methods.
// A node with the key "!" is an input that must be given whenever its parent is used.

export const named = (names) => Object.fromEntries(names.map((name) => [name, {}]));

export const need = (isRequired, inner = {}) => isRequired ? { "!": true, ...inner } : inner;

/** Each way in which a program written against `released` could fail against `present`. */
export function breaks(released, present, path = []) {
  return Object.keys({ ...released, ...present }).filter((name) => name !== "!").flatMap((name) => {
    const [was, is] = [released, present].map((node) => Object.hasOwn(node, name) && node[name]);
    const where = [...path, name];
    if (!is) return [`${where.join(" > ")} is missing`];
    return [
      ...is["!"] && !was["!"] ? [`${where.join(" > ")} has become required`] : [],
      ...was ? breaks(was, is, where) : [],
    ];
  });
}
