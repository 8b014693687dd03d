import { Readable } from 'node:stream';

/** Opens its source on the first read. An error before then would have no listener, and end the process. */
export function lazyStream(open: () => AsyncIterable<Uint8Array>): Readable {
  async function* chunks(): AsyncIterable<Uint8Array> {
    yield* open();
  }
  return Readable.from(chunks(), { objectMode: false });
}
