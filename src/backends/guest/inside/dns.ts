import { createSocket } from 'node:dgram';

const headerBytes = 12;
const typeA = 1;

/**
 * Answers the machine's name lookups on its loopback: with the IPv4 address that `addressOf` gives, or
 * "no such name". False where port 53 cannot be had.
 */
export function serveNames(addressOf: (name: string) => Promise<string | null>): Promise<boolean> {
  const socket = createSocket({ type: 'udp4', lookup: (address, _options, done) => done(null, address, 4) });
  socket.on('message', async (query, from) => {
    const question = readQuestion(query);
    if (!question) return;
    const address = await addressOf(question.name);
    const reply = Buffer.from(query.subarray(0, question.end));
    const answers = address && question.type === typeA ? [answerWith(address)] : [];
    reply.writeUInt16BE(address ? 0x8580 : 0x8583, 2);
    reply.writeUInt16BE(answers.length, 6);
    reply.writeUInt32BE(0, 8);
    socket.send([reply, ...answers], from.port, from.address);
  });
  return new Promise((resolve) =>
    socket
      .on('error', () => resolve(false))
      .bind({ port: 53, address: '127.0.0.53', exclusive: true }, () => resolve(true)),
  );
}

function readQuestion(query: Buffer): { name: string; type: number; end: number } | null {
  const labels: string[] = [];
  let at = headerBytes;
  for (let length = query[at]; length; length = query[at]) {
    labels.push(query.toString('latin1', at + 1, at + 1 + length));
    at += 1 + length;
  }
  if (at + 5 > query.length || at > headerBytes + 255) return null;
  return { name: labels.join('.').toLowerCase(), type: query.readUInt16BE(at + 1), end: at + 5 };
}

function answerWith(address: string): Buffer {
  // The question's name, type A, class IN, 60 seconds, 4 bytes.
  return Buffer.from([0xc0, headerBytes, 0, 1, 0, 1, 0, 0, 0, 60, 0, 4, ...address.split('.').map(Number)]);
}
