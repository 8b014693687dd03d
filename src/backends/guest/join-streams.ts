import { Duplex, type Readable, type Writable } from 'node:stream';

/** One stream made of two. Unlike `Duplex.from`, it loads no web streams, which would slow every start. */
export function joinStreams(from: Readable, to: Writable): Duplex {
  const joined = new Duplex({
    read: () => from.resume(),
    write: (chunk, _encoding, done) => to.write(chunk, done),
    destroy(error, done) {
      from.destroy();
      to.destroy();
      done(error);
    },
  });
  from.on('data', (chunk) => joined.push(chunk) || from.pause());
  from.on('end', () => joined.push(null));
  for (const stream of [from, to]) stream.on('error', (error) => joined.destroy(error));
  return joined;
}
