import type { Capsule } from './schema.js';

/** All of the reporter's diff as the bytes that git wrote, one to a character. */
export function diffBytesOf({ repo }: Capsule): string {
  return [Buffer.from(repo?.diff ?? '').toString('latin1'), repo?.latin1Diff ?? '']
    .map((part) => (part.trim() === '' ? '' : part.replace(/(?<!\n)$/, '\n')))
    .join('');
}
