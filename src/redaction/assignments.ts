import { type Strength, strengthOf } from './names.js';
import { matchAt, runStart, type Span } from './span.js';
import { isOpaque, isSecretValue, type Standing } from './values.js';

/** The cheap test for a name that is worth judging. The match runs to the name's end. */
const NAME_HINT =
  /(?:p(?:ass(?!e[ds]|ing|: Test| [ ]{0,2}[\w-]{1,40}[/.])|w|sk|at\b|epper)|s(?:e(?:cret|ss)|i[gd]|alt)|token|key|auth|cred|cookie|hmac|dsn|mnemonic)[\w-]{0,40}(?=[\\"'`\]\s:=>(%?])/gi;

const CLOSE = String.raw`(?:\\{0,3}["'\x60])?\]?`;
const TYPE = String.raw`(?::[ \t]?[\w&'.[\]<>|? ]{1,30}?| string|\[\d{0,4}\]) =(?=[ \t]?\w?["'\x60])`;
const sticky = (source: string): RegExp => new RegExp(source, 'y');

/** The ways from a name to its value, in the order tried. */
const LINKS = {
  block: sticky(String.raw`: [|>][+-]?\r?\n[ \t]{1,40}`),
  assign: sticky(String.raw`${CLOSE}(?:${TYPE}|[ \t]{0,40}(?:=>|[:?]=|:-|={1,3}|:(?!:)|%3D))[ \t]{0,40}`),
  // `name: DB_PASSWORD` above `value: …`, and `key="Password" value="…"`.
  field: sticky(String.raw`${CLOSE},?\s{1,60}["']?[vV]alue["']?[:=] ?`),
  // `define('PASSWORD', '…')`, `setPassword("…")` and `env.PASSWORD || '…'`.
  argument: sticky(String.raw`(?:["'], ?|\(|${CLOSE}\)? (?:\|\||\?\?|or) )(?=["'])`),
  element: sticky(String.raw`>(?=[^<>\n]{1,4096}</)`),
  space: sticky(String.raw`(?: is | was |[ \t]{1,8})`),
};
type Link = keyof typeof LINKS;
const LINK_LIST = Object.entries(LINKS) as [Link, RegExp][];

const OPENING_QUOTE = /[bru@]?(\\{0,3}["'`])/y;
const BARE = /(?:[^\s"'`\\<\x00-\x1f]|\\(?![nrt"'\\])|<(?!\/)|(?<![([=])["'`](?=[A-Za-z\d])){1,8192}/y;
const PHRASE = /[a-z]{2,20}(?: [a-z]{2,20}){2,30}(?=\r?\n|$)/y;
const NEXT_FIELD = /[&;,][A-Za-z_][\w.-]{1,40}=|;$/;
/** Lines on which a space does assign: netrc, Dockerfile, Redis and shell settings. */
const SPACE_ASSIGNS =
  /(?:\blogin \S+\s+password|^\s*(?:ENV|ARG|setx?(?: -\w+)?|setenv) \w+|requirepass|masterauth|config(?:ure)? set \S+)$/;

interface Value {
  start: number;
  text: string;
  quoted: boolean;
}

/** Values that a name gives away: settings, fields, variables, flags and query parameters. */
export function findAssignments(text: string, isSource: boolean): Span[] {
  const spans: Span[] = [];
  let searchedTo = 0;
  for (const hint of text.matchAll(NAME_HINT)) {
    if (hint.index < searchedTo) continue;
    const nameEnd = hint.index + hint[0].length;
    const nameStart = runStart(text, hint.index, /[\w.-]/, 60);
    const name = text.slice(nameStart, nameEnd);
    const before = text.slice(Math.max(0, nameStart - 60), nameStart);
    const strength = strengthIn(name, before, text.slice(nameEnd, nameEnd + 10));
    const found = strength && linkAt(text, nameEnd);
    const value = found && readValue(text, nameEnd + found.text.length, found.link, before + name);
    if (!value) continue;
    const end = value.start + value.text.length;
    const site = {
      name,
      before,
      link: found.link,
      operator: found.text,
      after: text.slice(end, end + 8),
      isSource,
    };
    if (isSecretAt(site, value, strength)) {
      spans.push({ start: value.start, end, rule: ruleFor(name) });
      searchedTo = end;
    } else if (value.text.length > 200) {
      // Judging every name inside one long word would cost its length each time.
      searchedTo = value.quoted ? 0 : value.start + 100;
    }
  }
  return spans;
}

export function ruleFor(name: string): string {
  return /pass|pw/i.test(name) ? 'password' : 'secret';
}

function strengthIn(name: string, before: string, after: string): Strength | null {
  const qualifier = /^(?:key|token)$/i.test(name) ? /[A-Za-z]{1,12} $/.exec(before.slice(-13))?.[0] : '';
  const strength = strengthOf((qualifier ?? '') + name);
  // "Unexpected API key: …" is as often followed by a word as by a key.
  if (qualifier && strength === 'sure') return 'likely';
  if (/^--[\w-]*token$/.test(name) && strength) return 'sure';
  if (/^(?:signature|sig|sid|session(?:_?id)?)$/i.test(name) && /^=[^-]{9}/.test(after)) return 'likely';
  if (name === 'PWD' && before.endsWith(';')) return 'sure';
  return strength === 'possible' && /(?:[?&]|&amp;|u0026)$/.test(before) ? 'likely' : strength;
}

function linkAt(text: string, position: number): { link: Link; text: string } | null {
  for (const [link, pattern] of LINK_LIST) {
    const match = matchAt(pattern, text, position);
    if (match) return { link, text: match[0] };
  }
  return null;
}

function readValue(text: string, position: number, link: Link, lead: string): Value | null {
  if (link === 'element')
    return { start: position, text: text.slice(position, text.indexOf('<', position)), quoted: true };
  const [opening, quote] = matchAt(OPENING_QUOTE, text, position) ?? [];
  const start = position + (opening?.length ?? 0);
  if (quote) {
    const rest = text.slice(start, start + 8192);
    let end = rest.indexOf(quote);
    while (end > 0 && rest[end - 1] === '\\' && rest[end - 2] !== '\\') end = rest.indexOf(quote, end + 1);
    const inside = rest.slice(0, end);
    if (end >= 0 && !inside.includes('\n')) return { start, text: inside, quoted: true };
  }
  const phrase =
    link === 'assign' && /(?:phrase|mnemonic)$/i.test(lead) ? matchAt(PHRASE, text, start) : null;
  const word = (phrase ?? matchAt(BARE, text, start))?.[0];
  if (!word) return null;
  const cut = word.search(/[?&][\w.-]+$/.test(lead) ? /[&#]/ : NEXT_FIELD);
  const field = cut < 0 ? word : word.slice(0, cut);
  return { start, text: field.slice(0, runStart(field, field.length, /[,;.:)\]}]/, 4)), quoted: false };
}

interface Site {
  name: string;
  before: string;
  link: Link;
  operator: string;
  after: string;
  isSource: boolean;
}

function isSecretAt(site: Site, value: Value, strength: Strength): boolean {
  // A path or test name that ends in the word, as in `src/password:12` or `auth::token ... ok`.
  if (/(?:\w\/|::)$/.test(site.before) && site.operator !== '=' && !site.name.startsWith('_')) return false;
  if (site.link === 'space' && site.before.endsWith('/')) return false;
  if (site.name === 'PASS' && site.operator !== '=') return false;
  const standing = standingOf(site, value);
  if (standing === 'nearby' && strength !== 'sure')
    return strength === 'likely' && isOpaque(value.text, 16) && isSecretValue(value.text, strength, standing);
  return standing !== null && isSecretValue(value.text, strength, standing);
}

function standingOf({ name, before, link, operator, after, isSource }: Site, value: Value): Standing | null {
  if (link === 'argument' && name.startsWith('--')) return value.text.startsWith('-') ? null : 'literal';
  if (link === 'argument')
    return /^(?:[A-Z\d_]+|.*\.[A-Z\d_]+)$/.test(name) && operator !== '(' && !/^[A-Z_]+$/.test(value.text)
      ? 'literal'
      : 'nearby';
  if (link === 'space') {
    if (name.startsWith('-'))
      return operator === ' ' && !/^-|^[A-Z_]+$|^--no-/.test(value.text) && !name.startsWith('--no-')
        ? 'literal'
        : null;
    const line = before.slice(before.lastIndexOf('\n') + 1);
    const assigns =
      SPACE_ASSIGNS.test(line + name) ||
      /\blogin \S+\s+password$/.test(before + name) ||
      (value.quoted && name === 'PASSWORD');
    return assigns ? 'literal' : 'nearby';
  }
  // In `cond ? 'password' : 'text'` the colon assigns nothing.
  if (/\? ["'`]$/.test(before)) return 'nearby';
  if (value.quoted || link === 'block') return 'literal';
  // A printed record, as in `{user: ada, password: …}`. Names in code are seldom one such long word.
  if (!isSource && /^[a-z]{10,}$/.test(value.text) && /^[,)}]/.test(after)) return 'bare';
  const continues = /^(?:[,;)}]| +[\w|&?+=({])/.test(after);
  if (operator === '=' || operator === '%3D') {
    const isArgument =
      /(?:\(|, |^\s*|\n\s+)$/.test(before) &&
      /[a-z]/.test(name) &&
      !name.startsWith('-') &&
      (isSource || /^[,)]/.test(after));
    if (isArgument) return 'code';
    return /^[\w.]+[([]|^(?:self|this|process|os|args|config|settings)\./.test(value.text) &&
      !/\d/.test(value.text)
      ? 'bare'
      : 'literal';
  }
  const isStatement = operator === ' = ' && /(?: {4}|[,>] |(?:const|let|var) )$/.test(before);
  return isSource || continues || isStatement ? 'code' : 'bare';
}
