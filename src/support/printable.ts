import { stripVTControlCharacters } from 'node:util';

/** A stranger's text without anything that could drive a terminal or reorder what it shows. */
export function printable(text: string): string {
  return stripVTControlCharacters(text)
    .replace(/\r\n?/g, '\n')
    .replace(/[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g, '');
}
