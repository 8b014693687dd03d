import { COMPACT_START } from '../capsule/format.js';

/** Every gzip stream starts with the bytes that base64 spells `H4sI`. */
const COMPACT = new RegExp(String.raw`${COMPACT_START}\s+H4sI[\w+/=]*(?:\r?\n[\w+/=]+)*`, 'g');
const FORMAT_KEY = /"twin"\s*:\s*\d/;
const CAPSULE_START = /^\{\s*"twin"\s*:\s*\d/;
const LINK = /https?:\/\/[^\s<>()[\]"'`]{1,2000}/g;
const ATTACHMENT = /^\/(?:user-attachments|[\w.-]+\/[\w.-]+)\/files\/\d+\/[^/]+$/;
/** Each unclosed brace costs a scan of the rest of the post. */
const MAX_UNCLOSED = 5;

/** Something in a post that may be a capsule. */
export type Lead =
  | { kind: 'pasted'; text: string }
  /** `isNamed`: its file name says that it is one, so a failure to read it is worth telling. */
  | { kind: 'link'; url: URL; isNamed: boolean };

/** The leads in a post's Markdown, in their order. */
export function leadsIn(body: string): Lead[] {
  // What a collaborator quotes is still a stranger's.
  const text = body.replace(/^[ \t]*>.*$/gm, '');
  const leads: Lead[] = [];
  let from = 0;
  const compact = [...text.matchAll(COMPACT)].map(
    ({ index, 0: whole }) => [index, index + whole.length] as const,
  );
  const ranges = [...(FORMAT_KEY.test(text) ? pastedRanges(text) : []), ...compact];
  for (const [start, end] of ranges.sort(([a], [b]) => a - b)) {
    if (start < from) continue;
    leads.push(...linksIn(text.slice(from, start)), { kind: 'pasted', text: text.slice(start, end) });
    from = end;
  }
  return [...leads, ...linksIn(text.slice(from))];
}

export function isAttachment(url: URL): boolean {
  return ATTACHMENT.test(url.pathname);
}

/** Braces are followed and fences are not, since people paste with and without them. */
function pastedRanges(text: string): [start: number, end: number][] {
  const ranges: [number, number][] = [];
  const opening = /\{\s*"/g;
  let unclosed = 0;
  for (let found = opening.exec(text); found && unclosed < MAX_UNCLOSED; found = opening.exec(text)) {
    const { end, isClosed } = objectEnd(text, found.index);
    const isCapsule = (isClosed ? FORMAT_KEY : CAPSULE_START).test(text.slice(found.index, end));
    if (isCapsule) ranges.push([found.index, end]);
    if (isCapsule || isClosed) opening.lastIndex = end;
    else unclosed += 1;
  }
  return ranges;
}

function objectEnd(text: string, start: number): { end: number; isClosed: boolean } {
  let depth = 0;
  let inString = false;
  for (let at = start; at < text.length; at++) {
    const character = text[at];
    if (character === (inString ? '\n' : '`')) return { end: at, isClosed: false };
    if (character === '"') inString = !inString;
    else if (inString) at += character === '\\' ? 1 : 0;
    else if (character === '{') depth += 1;
    else if (character === '}' && --depth === 0) return { end: at + 1, isClosed: true };
  }
  return { end: text.length, isClosed: false };
}

function linksIn(text: string): Lead[] {
  const links = new Set(text.match(LINK)?.map((link) => link.replace(/[.,;:!?*]{1,5}$/, '')));
  return [...links].flatMap((link): Lead[] => {
    const url = URL.parse(link);
    if (!url) return [];
    const file = url.pathname.slice(url.pathname.lastIndexOf('/') + 1);
    const isData = /\.json$/i.test(file) || (isAttachment(url) && /\.txt$/i.test(file));
    const isNamed = /capsule/i.test(file) && /\.(json|txt|zip)$/i.test(file);
    return isData || isNamed || url.host.startsWith('gist.github')
      ? [{ kind: 'link', url: rawForm(url), isNamed }]
      : [];
  });
}

/** The file behind one of GitHub's pages. */
function rawForm(url: URL): URL {
  const { host, pathname } = url;
  if (host === 'github.com') url.pathname = pathname.replace(/^(\/[^/]+\/[^/]+)\/blob\//, '$1/raw/');
  if (host === 'gist.github.com') url.pathname = pathname.replace(/^(\/[^/]+\/[\da-f]+)\/?$/, '$1/raw');
  return url;
}
