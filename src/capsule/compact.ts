// A capsule as short text, for a comment that cannot take an attachment.
import { gunzipSync, gzipSync } from 'node:zlib';
import { hasErrorCode, TwinError } from '../support/errors.js';
import { COMPACT_START, capsuleTooLarge, MAX_CAPSULE_BYTES } from './format.js';
import type { Capsule } from './schema.js';

/** gzip has a checksum, so a damaged paste cannot read as another capsule. */
export function compactForm(capsule: Capsule): string {
  const lines =
    gzipSync(JSON.stringify(capsule), { level: 9 })
      .toString('base64')
      .match(/.{1,120}/g) ?? [];
  return ['```', COMPACT_START, ...lines, '```'].join('\n');
}

/** The JSON in a compact form that has lost its code fence. */
export function expandCompact(text: string, label: string): string {
  try {
    const packed = Buffer.from(text.slice(COMPACT_START.length), 'base64');
    return gunzipSync(packed, { maxOutputLength: MAX_CAPSULE_BYTES }).toString();
  } catch (error) {
    if (hasErrorCode(error, 'ERR_BUFFER_TOO_LARGE')) throw capsuleTooLarge(label);
    throw new TwinError('capsule-invalid', `${label} is a compact capsule that is cut short or damaged`, {
      hint: 'Ask the reporter to paste all that `twin inspect --compact` prints.',
    });
  }
}
