import { DOMParser, type Document, type Element, XMLSerializer } from '@xmldom/xmldom';
import { type Regions, withChecksOf } from '../../syntax/regions.js';
import type { Splitter } from '../testing.js';

const TEST_PLUGIN = /^maven-(?:surefire|failsafe)-plugin$/;
const TEST_PROPERTY =
  /^(?:argLine|skipTests|skipITs|test|groups|excludedGroups|testFailureIgnore|maven\.test\..*|surefire\..*|failsafe\..*)$/;
const TEST_BLOCK =
  /^(?:tasks\.)?(?:test|(?:named|withType|getByName)\s*(?:<Test>)?\s*\(?[^{\n]*[tT]est[^{\n]*|withType<Test>[^{\n]*)\s*\{|^test\..*/gm;

/** The test plugins' configuration and properties are checks. Their versions, like any dependency's, are code. */
export const pomSplitter: Splitter = {
  holds: 'settings',
  async combine(checks, code) {
    const [old, now] = [checks, code].map(readPom);
    if (!old || !now || textOfSettings(old) === textOfSettings(now)) return code;
    for (const element of settingsIn(now)) element.parentNode?.removeChild(element);
    for (const element of settingsIn(old))
      counterpartOf(element.parentNode as Element, now).appendChild(now.importNode(element, true));
    return new XMLSerializer().serializeToString(now);
  },
};

/** A build script's top-level blocks that configure the test task. */
export const gradleSplitter: Splitter = {
  holds: 'settings',
  combine: async (checks, code) => withChecksOf(testBlocksOf(checks), testBlocksOf(code)),
};

function readPom(text: string): Document | undefined {
  try {
    return new DOMParser({ onError() {} }).parseFromString(text, 'text/xml');
  } catch {
    // Maven says what is wrong with it.
    return undefined;
  }
}

function settingsIn(pom: Document): Element[] {
  return [...pom.getElementsByTagName('*')].filter((element) => {
    const parent = element.parentNode as Element;
    if (parent.tagName === 'properties' && (parent.parentNode as Element).tagName !== 'configuration')
      return TEST_PROPERTY.test(element.tagName);
    return (
      /^(?:configuration|executions)$/.test(element.tagName) &&
      TEST_PLUGIN.test(identityOf(parent)?.textContent?.trim() ?? '')
    );
  });
}

function textOfSettings(pom: Document): string {
  return settingsIn(pom)
    .join('')
    .replace(/<!--[\s\S]*?-->|\s+/g, '');
}

/** The element at the same place in another pom, which is made if it is not there. */
function counterpartOf(element: Element, pom: Document): Element {
  if (element === element.ownerDocument?.documentElement && pom.documentElement) return pom.documentElement;
  const parent = counterpartOf(element.parentNode as Element, pom);
  const identity = identityOf(element);
  const found = childrenOf(parent).find(
    (other) => other.tagName === element.tagName && identityOf(other)?.textContent === identity?.textContent,
  );
  if (found) return found;
  const made = parent.appendChild(pom.importNode(element, false)) as Element;
  if (identity) made.appendChild(pom.importNode(identity, true));
  return made;
}

/** What tells a plugin or a profile from its siblings. */
function identityOf(element: Element): Element | undefined {
  return childrenOf(element).find(({ tagName }) => tagName === 'artifactId' || tagName === 'id');
}

function childrenOf(element: Element): Element[] {
  return [...element.childNodes].filter((node): node is Element => node.nodeType === node.ELEMENT_NODE);
}

function testBlocksOf(text: string): Regions {
  const checks = [...text.matchAll(TEST_BLOCK)].map(({ 0: opening, index: start }) => {
    let end = start + opening.length;
    for (let depth = opening.endsWith('{') ? 1 : 0; depth > 0 && end < text.length; end++)
      depth += Number(text[end] === '{') - Number(text[end] === '}');
    return { start, end };
  });
  return { text, checks };
}
