import { unescape as percentDecoded } from 'node:querystring';
import { isPlaceholder, looksLikePath, looksOrdinary, wordsOf } from './looks.js';
import { isSecretVariable } from './names.js';
import type { Span } from './span.js';

export type Variables = Record<string, string | undefined>;

export interface KnownValue {
  text: string;
  rule: string;
}

const MIN_SECRET = 6;
/** For a `.env` value whose name does not look secret. */
const MIN_SETTING = 8;
const MIN_LINE = 12;
const SETTING_NAME =
  /^(?:TZ|LANG|LANGUAGE|LC_\w+|(?:\w+_)?(?:ENV|ENVIRONMENT|LOCALE|TIME_?ZONE|LOG_LEVEL|PORT|VERSION|CHARSET|COLLATION|ENCODING|SHA|COMMIT))$/;
const SETTING_VALUE =
  /^(?:[\d.:T Z-]{1,10}|\d+(?:\.\d+){3}|(?:[a-z+]+:\/\/)?(?:localhost|127\.0\.0\.1|0\.0\.0\.0)(?::\d+)?[\w/-]{0,24}|(?:Africa|America|Asia|Atlantic|Australia|Etc|Europe|Pacific)\/[\w/+-]+)$/;

/**
 * Every spelling of the reporter's own secrets. `findInside` picks the secret part of a value whose name
 * says nothing, such as the password in `DATABASE_URL`.
 */
export function knownValues(
  env: Variables,
  dotenvFiles: Variables[],
  fileSecrets: string[],
  findInside: (text: string) => Span[],
): KnownValue[] {
  const secretsOf = (variables: Variables, rule: string, isPrivate: typeof isSecret): KnownValue[] =>
    Object.entries(variables).flatMap(([name, raw = '']) => {
      const value = raw.trim();
      const parts = findInside(value).map(({ start, end }) => value.slice(start, end));
      return [
        ...(isPrivate(name, value) ? [value] : []),
        ...(rule === 'dotenv-value' && isSecret(name, value) ? tellingLinesOf(value) : []),
        ...parts,
        ...parts.map((part) => percentDecoded(part)),
      ]
        .filter((secret) => secret.length >= MIN_SECRET && !isTrivial(secret))
        .flatMap(spellings)
        .map((text) => ({ text, rule }));
    });
  const all = [
    ...secretsOf(env, 'env-value', isSecret),
    ...dotenvFiles.flatMap((file) => secretsOf(file, 'dotenv-value', isPrivateSetting)),
    ...fileSecrets
      .filter((secret) => secret.length >= MIN_SECRET && !isTrivial(secret))
      .flatMap(spellings)
      .map((text) => ({ text, rule: 'secret-file' })),
  ];
  return [...new Map(all.map((known) => [known.text, known])).values()];
}

/** A diff may show some lines of a value without its name. */
function tellingLinesOf(value: string): string[] {
  const lines = value.split('\n').map((line) => line.trim());
  return lines.length > 1 ? lines.filter((line) => line.length >= MIN_LINE && !line.startsWith('-----')) : [];
}

/** A word such as `postgres`, whose removal would wreck the output and protect nothing. */
export function isTrivial(value: string): boolean {
  return isPlaceholder(value) && (wordsOf(value).length <= 1 || /^[$<]/.test(value));
}

export function isSecret(name: string, value: string): boolean {
  return (
    isSecretVariable(name) && !looksLikePath(value) && !(/^\d{1,7}$/.test(value) && !/pass|pw/i.test(name))
  );
}

function isPrivateSetting(name: string, value: string): boolean {
  if (isSecretVariable(name)) return isSecret(name, value);
  return (
    value.length >= MIN_SETTING &&
    !SETTING_NAME.test(name) &&
    !SETTING_VALUE.test(value) &&
    !isPlaceholder(value) &&
    !looksOrdinary(value) &&
    !looksLikePath(value)
  );
}

function spellings(value: string): string[] {
  const bytes = Buffer.from(value);
  const json = JSON.stringify(value).slice(1, -1);
  const component = encodeURIComponent(bytes.toString());
  const strict = component.replace(/[!'()*]/g, (char) => `%${hexOf(char, 2).toUpperCase()}`);
  const form = new URLSearchParams({ v: value }).toString().slice(2);
  const inUrls = [
    component,
    strict,
    strict.replaceAll('%2F', '/'),
    strict.replaceAll('%20', '+'),
    form,
    encodeURI(bytes.toString()),
  ];
  const unicodeEscaped = (pattern: RegExp): string => json.replace(pattern, (char) => `\\u${hexOf(char, 4)}`);
  const base64 = [0, 1, 2].flatMap((offset) => base64At(bytes, offset));
  return [
    value,
    ...inUrls,
    ...inUrls.map((text) => text.replace(/%[\dA-F]{2}/g, (code) => code.toLowerCase())),
    encodeURIComponent(component),
    json,
    JSON.stringify(json).slice(1, -1),
    json.replaceAll('/', '\\/'),
    value.replace(/['\\]/g, '\\$&'),
    unicodeEscaped(/[^ -~]/g),
    unicodeEscaped(/[<>&]/g),
    ...base64,
    ...base64.map((text) => text.replaceAll('+', '-').replaceAll('/', '_')),
    ...base64.map(encodeURIComponent),
    bytes.toString('hex'),
  ].filter((text) => text.length >= MIN_SECRET);
}

/** The base64 characters that depend on these bytes alone, when `offset` others come before them. */
function base64At(bytes: Buffer, offset: number): string[] {
  const encoded = Buffer.concat([Buffer.alloc(offset), bytes]).toString('base64');
  const first = Math.ceil((offset * 4) / 3);
  return [encoded.slice(first, Math.floor(((offset + bytes.length) * 4) / 3)), encoded.slice(first)];
}

function hexOf(char: string, digits: number): string {
  return char.charCodeAt(0).toString(16).padStart(digits, '0');
}
