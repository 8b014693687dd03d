// Private registries often take their token as a folder: `https://npm.example.com/<token>/name/-/name-1.0.0.tgz`.
import { isPackageFile } from './file-kinds.js';
import { looksLikeToken } from './looks.js';
import type { Span } from './span.js';

const RULE = 'registry-token';
const LINK =
  /(?::\/\/|%3A%2F%2F)(?:[^\s/"'@]{1,300}@)?([\w.-]{1,200})(?::\d+|%3A\d+)?((?:\/|%2F)[^\s"'<>?#,)]{16,2000})/g;
const FOLDER = /(?:\/|%2F)((?:(?!%2F)[^/])*)/gi;
const REGISTRY_HOST =
  /npm|pypi|registry|repo|packag|pkg|gem|maven|conda|cargo|crates|fury|cloudsmith|myget|nuget|proxy/;
const REGISTRY_PATH = /\.(?:tgz|whl|gem|crate|jar|pom|nupkg|conda)\b|\/simple\b/;
/** Their long folder names are hashes and ids. */
const TOKENLESS_HOST =
  /(?:^|\.)(?:npmjs\.(?:org|com)|yarnpkg\.com|pythonhosted\.org|github\.com|githubusercontent\.com|gitlab\.com|bitbucket\.org|dev\.azure\.com|visualstudio\.com)$/;
/** What stands before a hash of content: Python's indexes, git hosts and image registries. */
const BEFORE_HASH =
  /\/(?:[\da-f]{2}\/[\da-f]{2}|\+f\/[\da-f]{3}|archive|commits?|raw|blobs?|tree|tarball|tar\.gz|zip|sha\d+|\d+\.\d+[^/]*)$/;

export function findRegistryTokens(text: string, file: string): Span[] {
  const isAnyLink = isPackageFile(file);
  const spans: Span[] = [];
  for (const { 0: link, 1: host = '', 2: path = '', index } of text.matchAll(LINK)) {
    if (TOKENLESS_HOST.test(host) || !(isAnyLink || REGISTRY_HOST.test(host) || REGISTRY_PATH.test(path)))
      continue;
    for (const { 0: whole, 1: name = '', index: at } of path.matchAll(FOLDER)) {
      const isPackageName = /^(?:\/|%2F)-(?:\/|%2F)/.test(path.slice(at + whole.length));
      if (isPackageName || !isToken(name) || BEFORE_HASH.test(path.slice(0, at))) continue;
      const end = index + link.length - path.length + at + whole.length;
      spans.push({ start: end - name.length, end, rule: RULE });
    }
  }
  return spans;
}

function isToken(name: string): boolean {
  return /^[\w=-]+$/.test(name) && looksLikeToken(name.replace(/^[a-z]{1,4}-(?=.{36}$)/, ''));
}
