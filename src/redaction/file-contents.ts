// Secrets that the file around them gives away.
import { ruleFor } from './assignments.js';
import { isDotenvFile, isPrivateDotenv, isSecretFile, isSettingsFile } from './file-kinds.js';
import { isSecret, isTrivial } from './known-values.js';
import { isPlaceholder, looksCryptic, looksLikePath, looksLikeToken } from './looks.js';
import { strengthOf } from './names.js';
import { byLine, type Span, spansOf } from './span.js';
import { isSecretValue } from './values.js';

const RULE = 'secret-file';
const SETTING = settingPattern(String.raw`\n`);
const MULTILINE_SETTING = settingPattern('');
const QUOTED = /["']([^\s"']{16,8192})(?=["'])/g;
const LINE = /^[ \t]*(\S(?:[^\r\n]*\S)?)/gm;
const STRUCTURED = /\.(?:json|ya?ml|toml|ini|cfg|co?nf|properties|xml|tfvars|tfstate)$|(?:netrc|pypirc)$/i;
const KEY_NAME = /(?:^|[/._-])key(?:\.txt)?$/i;
const PUBLIC_DIGEST = /sha\d*|hash|digest|sum\b|commit|rev(?:ision)?\b|version|fingerprint|uuid|public/i;

interface Setting {
  name: string;
  value: string;
  start: number;
}

export function findInFile(text: string, path: string): Span[] {
  if (path === '') return [];
  if (isDotenvFile(path))
    return findSettings(
      text,
      isPrivateDotenv(path) ? isSecretOrToken : isSecretExample,
      dotenvSettingsIn(text),
    );
  if (isSecretFile(path)) return findInSecretFile(text, path);
  return isSettingsFile(path) ? findSettings(text, isSecretSetting) : [];
}

/** Whether a file is one token and nothing else, or one word under a name such as `key.txt`. */
export function isLoneToken(text: string, path: string): boolean {
  const content = text.trim();
  const isNamedKey = KEY_NAME.test(path) && /^\S+$/.test(content) && !isTrivial(content);
  return (isNamedKey || looksLikeToken(content)) && !looksLikePath(content) && !PUBLIC_DIGEST.test(path);
}

function findInSecretFile(text: string, path: string): Span[] {
  // Armour says which parts are private, and the rules for keys read it.
  if (/-----(?:BEGIN|END) |^ ?(?:ssh-|ecdsa-|#!)/m.test(text) || /\.pem$/.test(path)) return [];
  const settings = findSettings(text, isSecretOrToken);
  if (STRUCTURED.test(path) || /^\s*[{[<]\s*["\n{?]/.test(text))
    return [...settings, ...spansOf(text, QUOTED, RULE, isToken)];
  const lines = spansOf(
    text,
    LINE,
    RULE,
    (line) => !/^(?:#|\/\/) |^\[[\w .-]+\]$/.test(line) && !isTrivial(line),
  );
  // A lone password may well have a `=` or `:` in it.
  const isSetting = ({ start, end }: Span): boolean =>
    settingsIn(text.slice(start, end)).some(
      ({ name }) => strengthOf(name) !== null || (lines.length > 1 && !looksLikeToken(name)),
    );
  const textOf = ({ start, end }: Span): string => text.slice(start, end);
  // Such as the mail that `reset-password.txt` holds.
  const isProse = lines.length > 2 && lines.some((line) => textOf(line).includes(' '));
  return [
    ...settings,
    ...lines.filter((line) => !isSetting(line) && (!isProse || looksCryptic(textOf(line)))),
  ];
}

function findSettings(
  text: string,
  holdsSecret: (setting: Setting) => boolean,
  settings = settingsIn(text),
): Span[] {
  return settings
    .filter(holdsSecret)
    .flatMap(({ name, value, start }) =>
      byLine(text, { start, end: start + value.length, rule: ruleFor(name) }),
    );
}

/** `unquotable` lists what cannot stand between quotes. Settings that are commented out are as secret as others. */
function settingPattern(unquotable: string): RegExp {
  const name = String.raw`^[ \t]*(?:[#;]+[ \t]*|- )?(?:export[ \t]+)?["']?([A-Za-z_][\w.-]{0,100})["']?[ \t]*`;
  const sign = String.raw`(?:=(?!=*\s*$)|:(?=[ \t"']))[ \t]*`;
  const value = String.raw`"((?:[^"\\${unquotable}]|\\.){0,8192})"|'([^'${unquotable}]{0,8192})'|([^\r\n]*)`;
  return new RegExp(`${name}${sign}(?:${value})`, 'dgm');
}

/** Quotes may hold several lines. One may also be unclosed, so those lines count as settings too. */
function dotenvSettingsIn(text: string): Setting[] {
  const multiline = settingsIn(text, MULTILINE_SETTING).filter(({ value }) => value.includes('\n'));
  const quotes = new Set(multiline.map(({ start }) => start - 1));
  return [...multiline, ...settingsIn(text).filter(({ start }) => !quotes.has(start))];
}

function settingsIn(text: string, pattern = SETTING): Setting[] {
  return [...text.matchAll(pattern)].flatMap((match) => {
    const group = [2, 3, 4].find((at) => match[at] !== undefined) ?? 4;
    const raw = match[group] ?? '';
    const value = group === 4 ? (raw.split(/[ \t]#/, 1)[0] ?? '').trimEnd() : raw;
    return value ? { name: match[1] ?? '', value, start: match.indices?.[group]?.[0] ?? 0 } : [];
  });
}

function isSecretOrToken({ name, value }: Setting): boolean {
  if (isSecret(name, value))
    return value.length >= 4 && !isTrivial(value) && !/^\$[{(]|^[[{|>]-?$/.test(value);
  return isToken(value) && !PUBLIC_DIGEST.test(name);
}

function isSecretExample(setting: Setting): boolean {
  return isPassphrase(setting) || (isToken(setting.value) && !PUBLIC_DIGEST.test(setting.name));
}

/** Settings are full of ids and hashes, so a token alone counts only under a variable's name. */
function isSecretSetting(setting: Setting): boolean {
  const isVariable = /^[A-Z\d_]+$/.test(setting.name) && !/(?:^|_)ID$/.test(setting.name);
  return isVariable ? isSecretExample(setting) : isPassphrase(setting);
}

/** Elsewhere a value ends at the first space. Here the line is known to be one setting. */
function isPassphrase({ name, value }: Setting): boolean {
  return (
    /^[\w!@#%^+-]\S* /.test(value) &&
    !/^![\w!]|[({]/.test(value) &&
    strengthOf(name) === 'sure' &&
    isSecretValue(value, 'sure', 'literal')
  );
}

function isToken(value: string): boolean {
  return looksLikeToken(value) && !looksLikePath(value) && !isPlaceholder(value) && !/^\w+:\/\//.test(value);
}
