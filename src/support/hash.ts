import { createHash, timingSafeEqual } from 'node:crypto';

export function sha256(data: string | Uint8Array): string {
  return createHash('sha256').update(data).digest('hex');
}

/** A cache key over plain data. */
export function keyOf(...inputs: unknown[]): string {
  return sha256(JSON.stringify(inputs)).slice(0, 32);
}

/** Hashes have one length, so the time taken gives away neither the secret's text nor its length. */
export function isSameSecret(given: string, secret: string): boolean {
  return timingSafeEqual(Buffer.from(sha256(given)), Buffer.from(sha256(secret)));
}
