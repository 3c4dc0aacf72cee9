/**
 * Makes `shown`'s children equal to `wanted`'s, which it uses up. A node that can stay does, and
 * with it the reader's focus, selection and place. Elements with ids are paired by them.
 */
export function morph(shown: Node, wanted: Node): void {
  let cursor = shown.firstChild;
  const dropUntil = (kept: ChildNode | null): void => {
    while (cursor && cursor !== kept) {
      const dropped = cursor;
      cursor = cursor.nextSibling;
      dropped.remove();
    }
  };
  for (const node of [...wanted.childNodes]) {
    const twin = twinOf(node, cursor);
    if (!twin) {
      shown.insertBefore(node, cursor);
      continue;
    }
    dropUntil(twin);
    if (!twin.isEqualNode(node)) update(twin, node);
    cursor = twin.nextSibling;
  }
  dropUntil(null);
}

function twinOf(node: Node, from: ChildNode | null): ChildNode | undefined {
  const id = idOf(node);
  while (id && from && idOf(from) !== id) from = from.nextSibling;
  return from?.nodeName === node.nodeName && idOf(from) === id ? from : undefined;
}

function idOf(node: Node): string {
  return node instanceof Element ? node.id || (node.getAttribute("data-island") ?? "") : "";
}

function update(shown: Node, wanted: Node): void {
  if (!(shown instanceof Element && wanted instanceof Element)) {
    shown.nodeValue = wanted.nodeValue;
    return;
  }
  for (const name of shown.getAttributeNames()) {
    // Whether a card is open is the reader's choice.
    if (name !== "open" && !wanted.hasAttribute(name)) shown.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (name !== "open" && shown.getAttribute(name) !== value) shown.setAttribute(name, value);
  }
  // An island draws itself, from the props that it has just been given.
  if (!shown.hasAttribute("data-island")) morph(shown, wanted);
}
