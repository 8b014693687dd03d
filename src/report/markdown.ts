import { printable } from '../support/printable.js';
import { oneLine } from './text.js';

// A stranger's text stands only in code, where GitHub sees no tag, link or mention.
const INVISIBLE = '\u200b';
const CUT = '[…]';
const MAX_LINK = 500;

export function inlineCode(text: string, maxBytes: number): string {
  const body = clipped(inert(oneLine(text)), maxBytes) || '-';
  return body.includes('`') ? `\`\`\` ${body} \`\`\`` : `\`${body}\``;
}

/** Up to twice `maxBytes`, since a table needs its pipes escaped even in code. */
export function cellCode(text: string, maxBytes: number): string {
  // Parsers differ on what a backslash before an escaped pipe means.
  const unambiguous = oneLine(text).replaceAll('\\|', `\\${INVISIBLE}|`);
  return inlineCode(unambiguous, maxBytes).replaceAll('|', '\\|');
}

export function codeBlock(text: string, maxBytes: number): string {
  return `\`\`\`text\n${clipped(inert(printable(text)), maxBytes)}\n\`\`\``;
}

/** `label` is twin's own. Null for anything but a web address of ordinary length. */
export function link(label: string, address: string): string | null {
  const url = URL.parse(address);
  if (!url || !/^https?:$/.test(url.protocol)) return null;
  const escaped = url.href.replace(/[^\w:/.#%?=~+-]/g, (sign) => `%${Buffer.from(sign).toString('hex')}`);
  return escaped.length > MAX_LINK ? null : `[${label}](${escaped})`;
}

/** Leaves no three backticks in a row, and nothing that a search for twin's own marks would find. */
function inert(text: string): string {
  return text.replace(/``(?=`)|<(?=!--|\/?details|\/?summary)|twin(?=-verify)/gi, `$&${INVISIBLE}`);
}

/** Keeps both ends: the start says what it is, and the end how it went. */
function clipped(text: string, maxBytes: number): string {
  const bytes = Buffer.from(text);
  if (bytes.length <= maxBytes) return text;
  const half = Math.max(1, Math.floor((maxBytes - Buffer.byteLength(CUT)) / 2));
  const head = bytes.toString('utf8', 0, half).replace(/\ufffd$/, '');
  const tail = bytes.toString('utf8', bytes.length - half).replace(/^\ufffd+/, '');
  return head + CUT + tail;
}
