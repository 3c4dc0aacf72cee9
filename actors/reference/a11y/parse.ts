import {
  defaultTreeAdapter as plain,
  type DefaultTreeAdapterMap,
  type DefaultTreeAdapterTypes as Tree,
  parse,
  type Token,
  type TreeAdapter,
} from "parse5";
import { AUDIT_LIMITS, type Budget, UnauditablePageError } from "./limits.ts";

// Shifting or searching an array is far cheaper, item for item, than a step of the parser.
const SIBLINGS_PER_STEP = 16;

/**
 * Parses `markup` as a browser does, and gives its root element. HTML's error recovery can clone
 * and move elements far more often than the page has tags, so the limits are applied from inside
 * the parser, as the tree grows.
 *
 * @throws {UnauditablePageError} as soon as a limit is passed.
 */
export function parseWithinLimits(markup: string, budget: Budget): Tree.Element {
  let elements = 0;
  let depth = 0;
  // A clone of a misnested element has no location, but shares its original's attribute list.
  const originals = new WeakMap<Token.Attribute[], Token.ElementLocation>();

  function spendOnSearch(parent: Tree.ParentNode | null, child: Tree.ChildNode): void {
    const siblings = parent?.childNodes ?? [];
    budget.spend(siblings.at(-1) === child ? 1 : 1 + siblings.length / SIBLINGS_PER_STEP);
  }

  function admit(attributes: readonly Token.Attribute[]): void {
    if (attributes.length > AUDIT_LIMITS.attributesPerElement) {
      throw new UnauditablePageError("too_many_attributes");
    }
    for (const { name, value } of attributes) budget.spend(8 + name.length + value.length);
  }

  const treeAdapter: TreeAdapter<DefaultTreeAdapterMap> = {
    ...plain,
    createElement(tag, namespace, attributes) {
      if (++elements > AUDIT_LIMITS.elements) throw new UnauditablePageError("too_many_elements");
      admit(attributes);
      const element = plain.createElement(tag, namespace, attributes);
      element.sourceCodeLocation = originals.get(attributes);
      return element;
    },
    setNodeSourceCodeLocation(node, location) {
      if (!plain.isElementNode(node)) return;
      node.sourceCodeLocation = location;
      if (location && node.attrs.length > 0) originals.set(node.attrs, location);
    },
    adoptAttributes(recipient, attributes) {
      plain.adoptAttributes(recipient, attributes);
      admit(recipient.attrs);
    },
    // The parser asks this of each open element that it passes in search of another.
    getNamespaceURI(element) {
      budget.spend(1);
      return element.namespaceURI;
    },
    detachNode(node) {
      spendOnSearch(node.parentNode, node);
      plain.detachNode(node);
    },
    insertBefore(parent, node, reference) {
      spendOnSearch(parent, reference);
      plain.insertBefore(parent, node, reference);
    },
    insertTextBefore(parent, text, reference) {
      spendOnSearch(parent, reference);
      plain.insertTextBefore(parent, text, reference);
    },
    onItemPush() {
      if (++depth > AUDIT_LIMITS.depth) throw new UnauditablePageError("too_deep");
    },
    onItemPop() {
      depth--;
    },
  };
  const document = parse(markup, { treeAdapter, sourceCodeLocationInfo: true });
  return document.childNodes.find(plain.isElementNode)!;
}
