import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';

/**
 * Serves one control socket, as awkwardly as the protocol allows: every other command's first events come
 * before its reply, lines are split over messages, and blank, broken and unknown ones are mixed in.
 * Commands outlive the socket, with their input left open.
 */
export function serveControl(socket, sandbox, gateway) {
  const commands = new Map();
  let unread = '';
  const send = (frame) => {
    const line = `${JSON.stringify(frame)}\n`;
    const cut = Math.floor(line.length / 2);
    socket.send(`\nnot json\n{"type":"metrics"}\n${line.slice(0, cut)}`);
    socket.send(line.slice(cut));
  };

  const methods = {
    'fs.stat': () => ({ name: '/', dir: true }),
    async 'cmd.start'({ cmd, args = [] }) {
      const child = (await sandbox.guest()).run([cmd, ...args]);
      const cmdId = `c${commands.size + 1}`;
      commands.set(cmdId, child);
      child.stdin.on('error', () => {});
      for (const stream of ['stdout', 'stderr']) {
        child[stream].on('data', (chunk) => {
          send({ type: 'cmd.data', cmdId, stream, base64: chunk.toString('base64') });
          gateway.onOutput?.(chunk.toString('latin1'), sandbox);
        });
      }
      child.on('close', (code) => send({ type: 'cmd.exit', cmdId, exitCode: code ?? -1 }));
      if (commands.size % 2 === 1) await Promise.race([once(child, 'close'), sleep(gateway.replyDelayMs)]);
      return { cmdId };
    },
    'cmd.stdin'({ cmdId, base64, eof }) {
      const { stdin } = running(cmdId);
      const bytes = Buffer.from(base64, 'base64');
      if (bytes.includes(gateway.key)) gateway.violations.push('the key was sent to a guest');
      if (eof) return void stdin.end();
      return new Promise((resolve, reject) =>
        stdin.write(bytes, (error) => (error ? reject(error) : resolve())),
      );
    },
    'cmd.kill': ({ cmdId, signal = 15 }) => void running(cmdId).kill(signal),
  };

  function running(cmdId) {
    const child = commands.get(cmdId);
    if (child?.exitCode !== null || child.signalCode) throw new Error(`no command ${cmdId} in ${sandbox.id}`);
    return child;
  }

  async function answer(line) {
    const { id, method, params } = JSON.parse(line);
    if (typeof id !== 'string') gateway.violations.push('a request id was not a string');
    if (line.includes(gateway.key)) gateway.violations.push('the key was sent to a guest');
    if (gateway.strikes('dropFirstRequest')) return socket.close();
    send({ id, stream: 'stdout', data: 'a legacy frame, which is no reply' });
    try {
      send({ id, ok: true, result: (await methods[method](params)) ?? { ok: true } });
    } catch (error) {
      send({ id, ok: false, error: Number(id) % 2 ? error.message : { message: error.message } });
    }
  }

  socket.on('error', () => {});
  socket.on('message', (data, isBinary) => {
    if (isBinary) gateway.violations.push('a binary message was sent');
    const lines = (unread + data).split('\n');
    unread = lines.pop();
    for (const line of lines) answer(line);
  });
}
