import { Readable } from 'node:stream';
import { TwinError } from '../../support/errors.js';
import { guestPaths } from '../../support/guest-paths.js';
import { guestProgram } from '../../support/package.js';
import { pageAssets } from '../../web-terminal/assets.js';
import { replacedSignal } from '../../web-terminal/server.js';
import type { AttachedMachine, NetworkPolicy, SharedTerminal } from '../backend.js';
import { notRunning } from '../guest/machine.js';
import { attachCommand } from '../guest/runtime.js';
import type { Account } from './account.js';
import { besideCell, store } from './cell.js';
import { openControl } from './control.js';
import type { PreviewSettings } from './preview-terminal.guest.js';
import { listSandboxes, previewUrl, type Sandbox } from './sandboxes.js';
import { runScript } from './script.js';
import { connectThrough } from './workshop.js';

const terminalPort = 7681;

// The old server goes, with its password and viewers, once the new one listens. Settings stay off the command line.
const serverScript = `
cd ${store}
exec 9>web.lock; flock 9
old=$(cat web.pid 2>/dev/null) || :
runs() { [ -n "$old" ] && grep -qs web.cjs "/proc/$old/cmdline"; }
runs || old=
port=$(setsid --fork sh -c 'echo $$ >web.new; exec ${guestPaths.node} web.cjs "$0"' "$old" 2>/dev/null 9>&- | head -n 1)
[ -n "$port" ] || exit 0
mv web.new web.pid
for tries in $(seq 300); do
  runs || break
  case $tries in 1) kill -${replacedSignal.slice('SIG'.length)} "$old" ;; 200) kill -KILL "$old" ;; esac 2>/dev/null || :
  sleep 0.01
done
echo "$port"`;

/** Needs only the key: all that is known of a kept machine is in its sandbox and that sandbox's metadata. */
export async function attach(account: Account, id: string, serve?: NetworkPolicy): Promise<AttachedMachine> {
  const control = await openControl(await sandboxOf(account, id));
  const relay = besideCell([guestPaths.node, '-e', guestProgram('relay')]);
  const connection = connectThrough(control, relay, { serve, onBusy: (busy) => control.holdProcess(busy) });
  // The stream's last requests, which end the relay, are written first.
  connection.closed.then(() => setImmediate(() => control.close()));
  return connection.start().catch((error) => {
    connection.disconnect();
    throw error;
  });
}

/** Serves the terminal from the sandbox itself, so that it needs no computer to stay on. Answers its URL. */
export async function shareTerminal(account: Account, id: string, shared: SharedTerminal): Promise<string> {
  const sandbox = await sandboxOf(account, id);
  const publicUrl = await previewUrl(sandbox, terminalPort);
  const settings: PreviewSettings = {
    ...shared,
    host: '0.0.0.0',
    port: terminalPort,
    publicUrl: new URL(publicUrl).origin,
    assets: pageAssets(),
    attachScript: besideCell(attachCommand),
  };
  const control = await openControl(sandbox);
  const feed = (script: string, text: string): Promise<string> =>
    runScript(control, script, Readable.from([text]));
  try {
    await feed(`cat >${store}/web.cjs`, guestProgram('preview-terminal'));
    const said = await feed(serverScript, JSON.stringify(settings));
    if (Number(said) === terminalPort) return publicUrl;
    throw new TwinError('no-web-terminal', `no browser terminal could start on ${id}`, {
      hint: 'Try again, or use `twin shell` without --web.',
    });
  } finally {
    control.close();
  }
}

async function sandboxOf(account: Account, id: string): Promise<Sandbox> {
  const [sandbox] = await listSandboxes(account, id);
  if (!sandbox) throw notRunning(id);
  return sandbox;
}
