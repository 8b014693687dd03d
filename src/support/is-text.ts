import { isUtf8 } from 'node:buffer';

/** UTF-8 with no NUL, by which git would take it for binary. */
export function isText(bytes: Buffer): boolean {
  return isUtf8(bytes) && !bytes.includes(0);
}
