import { createHash } from 'node:crypto';

export function sha256(data: string | Uint8Array): string {
  return createHash('sha256').update(data).digest('hex');
}

/** A cache key over plain data. */
export function keyOf(...inputs: unknown[]): string {
  return sha256(JSON.stringify(inputs)).slice(0, 32);
}
