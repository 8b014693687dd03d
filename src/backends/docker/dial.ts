import { spawn } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { Agent } from 'node:http';
import { connect, Socket } from 'node:net';
import { join } from 'node:path';
import { Duplex } from 'node:stream';
import { connect as connectTls } from 'node:tls';
import { usageError } from '../../support/errors.js';
import type { Endpoint } from './endpoint.js';

/** An HTTP agent whose every connection leads to the engine. */
export function agentFor({ address, tls }: Endpoint): Agent {
  const [, scheme = 'tcp', rest = ''] = /^(?:(\w+):\/\/)?(.*)$/s.exec(address) ?? [];
  // Logging in again for each request would be slow.
  const agent = new Agent({ keepAlive: scheme === 'ssh' });
  if (scheme === 'unix' || scheme === 'npipe')
    return Object.assign(agent, { createConnection: () => connect(rest) });
  const url = URL.parse(`${scheme}://${rest}`);
  if (!url?.hostname || (scheme !== 'tcp' && scheme !== 'ssh')) {
    throw usageError(
      `${JSON.stringify(address)} is not the address of a container engine`,
      'DOCKER_HOST starts with unix://, npipe://, tcp:// or ssh://.',
    );
  }
  const host = url.hostname.replace(/[[\]]/g, '');
  const createConnection = (): Duplex =>
    scheme === 'ssh' ? overSsh(host, url) : overTcp(host, Number(url.port || (tls ? 2376 : 2375)), tls);
  return Object.assign(agent, { createConnection });
}

function overTcp(host: string, port: number, tls: Endpoint['tls']): Socket {
  if (!tls) return connect({ host, port, noDelay: true });
  const [ca, cert, key] = ['ca.pem', 'cert.pem', 'key.pem']
    .map((name) => join(tls.folder, name))
    .map((path) => (existsSync(path) ? readFileSync(path) : undefined));
  return connectTls({ host, port, ca, cert, key, rejectUnauthorized: tls.verify }).setNoDelay();
}

/** Through the user's own `ssh`, as the `docker` command does, so that its settings and known hosts hold. */
function overSsh(host: string, { username, port, pathname }: URL): Duplex {
  const login = [...(username ? ['-l', decodeURIComponent(username)] : []), ...(port ? ['-p', port] : [])];
  const socketPath = pathname.length > 1 ? ['--host', `unix://${pathname}`] : [];
  const command = ['docker', ...socketPath, 'system', 'dial-stdio'];
  const ssh = spawn('ssh', ['-T', ...login, '--', host, ...command], { windowsHide: true });
  const stream = new Duplex({
    read: () => ssh.stdout.resume(),
    write: (chunk, _encoding, done) => ssh.stdin.write(chunk, () => done()),
    final: (done) => ssh.stdin.end(() => done()),
    allowHalfOpen: false,
    destroy(error, done) {
      ssh.kill();
      done(error);
    },
  });
  let complaint = '';
  ssh.stdin.on('error', () => {});
  ssh.stdout.on('data', (chunk) => stream.push(chunk) || ssh.stdout.pause());
  ssh.stderr.on('data', (chunk) => {
    complaint = (complaint + chunk).slice(-500);
  });
  ssh.on('error', (error) => stream.destroy(error));
  ssh.on('close', (code) => (code ? stream.destroy(new Error(complaint.trim())) : stream.push(null)));
  const handles = [ssh, ...ssh.stdio.filter((pipe) => pipe instanceof Socket)];
  const forAll = (method: 'ref' | 'unref') => (): void => {
    for (const handle of handles) handle[method]();
  };
  // What an HTTP agent expects of a socket.
  const ignored = (): Duplex => stream;
  return Object.assign(stream, {
    ref: forAll('ref'),
    unref: forAll('unref'),
    setKeepAlive: ignored,
    setTimeout: ignored,
  });
}
