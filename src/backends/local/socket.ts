import { once } from 'node:events';
import { closeSync, openSync, renameSync } from 'node:fs';
import { connect, createServer, type Socket } from 'node:net';

// A kept machine is reached at a socket that the host makes and hands in, already listening. Its name is in
// a folder that the machine cannot see, so the machine cannot swap it for a link to another socket.
const socketName = 'agent.sock';

/** Calls `start` with the descriptor of a new listening socket, which it must pass on at once. */
export function withListener<T>(folder: string, start: (fd: number) => T): Promise<T> {
  return inFolder(folder, async (short) => {
    const server = createServer().listen({ path: `${short}/new.sock`, exclusive: true });
    await once(server, 'listening');
    try {
      // Closing a server removes the name that it listened at.
      renameSync(`${short}/new.sock`, `${short}/${socketName}`);
      return start(Number(Reflect.get(server, '_handle').fd));
    } finally {
      server.close();
    }
  });
}

export function connectTo(folder: string): Promise<Socket> {
  return inFolder(folder, async (short) => {
    const socket = connect(`${short}/${socketName}`);
    await once(socket, 'connect');
    return socket;
  });
}

/** A socket's path may be 107 bytes long, and the cache may be anywhere. */
async function inFolder<T>(folder: string, work: (shortPath: string) => Promise<T>): Promise<T> {
  const fd = openSync(folder, 'r');
  return work(`/proc/self/fd/${fd}`).finally(() => closeSync(fd));
}
