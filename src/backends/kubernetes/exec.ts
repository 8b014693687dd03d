import type { Socket } from 'node:net';
import { text } from 'node:stream/consumers';
import { ApiException } from '@kubernetes/client-node';
import WebSocket, { type ClientOptions } from 'ws';
import { GuestPipe } from '../remote/guest-pipe.js';
import type { Cluster } from './cluster.js';
import { containerName, podName } from './pod-spec.js';

// Each message starts with the number of its stream. The fourth carries the exit status, as JSON.
const streams = { input: 0, output: 1, errors: 2, status: 3 };

/** Runs a program in a machine's pod. The library's own `Exec` cannot tell when a large input has been sent. */
export function execIn(cluster: Cluster, id: string, argv: string[]): Promise<GuestPipe> {
  const query = new URLSearchParams({
    container: containerName,
    stdin: 'true',
    stdout: 'true',
    stderr: 'true',
  });
  for (const word of argv) query.append('command', word);
  const path = `/api/v1/namespaces/${cluster.namespace}/pods/${podName(id)}/exec?${query}`;
  return cluster.ask('enter a pod', async (signal) => {
    const options: ClientOptions = { perMessageDeflate: false };
    await cluster.config.applyToHTTPSOptions(options);
    const webSocket = new WebSocket(
      cluster.server.replace(/^http/, 'ws') + path,
      ['v4.channel.k8s.io'],
      options,
    );
    signal.addEventListener('abort', () => webSocket.terminate());
    return new Promise<GuestPipe>((resolve, reject) => {
      webSocket.on('error', reject);
      webSocket.on('unexpected-response', async (_request, response) => {
        reject(new ApiException(response.statusCode ?? 500, '', await text(response).catch(() => ''), {}));
        webSocket.terminate();
      });
      webSocket.on('upgrade', ({ socket }) =>
        webSocket.on('open', () => resolve(pipeOver(webSocket, socket))),
      );
    });
  });
}

function pipeOver(webSocket: WebSocket, socket: Socket): GuestPipe {
  const pipe = new GuestPipe({
    send: (chunk, done) => webSocket.send(Buffer.concat([Buffer.of(streams.input), chunk]), done),
    close: () => webSocket.terminate(),
    hold: (held) => (held ? socket.ref() : socket.unref()),
  });
  webSocket.on('message', (message: Buffer) => {
    const payload = message.subarray(1);
    if (payload.length === 0) return;
    if (message[0] === streams.output) pipe.push(payload);
    else if (message[0] === streams.errors) pipe.complain(payload);
    else if (message[0] === streams.status)
      pipe.complain(/"message":"([^"]*)/.exec(String(payload))?.[1] ?? '');
  });
  webSocket.on('close', () => pipe.push(null));
  return pipe;
}
