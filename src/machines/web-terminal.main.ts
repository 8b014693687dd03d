// Serves one kept machine's terminal to browsers, until the machine stops. It faces a network, so it is
// not the process that holds the machine to its limits. A new password is a new process.
import { rmSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { explain, hasErrorCode } from '../support/errors.js';
import { pageAssets } from '../web-terminal/assets.js';
import { replacedSignal, serveTerminal } from '../web-terminal/server.js';
import { listMachines } from './find.js';
import { openMachine } from './open.js';
import { becomeResident, endResident, liveResident, report } from './resident.js';
import type { WebRequest } from './web.js';
import { type WebRecord, webRecordPath } from './web-record.js';
import { attachTerminal } from './work.js';

const reconnectMs = 1000;
const maxFailures = 15;

const [, , id = ''] = process.argv;
process.title = `twin-web ${id}`;
try {
  const request: WebRequest = JSON.parse(await text(process.stdin));
  const earlier = liveResident(webRecordPath(id));
  const record: WebRecord = { token: request.token, port: await serve(request, earlier?.pid) };
  becomeResident(webRecordPath(id), record);
  await endResident(earlier, replacedSignal);
  report(String(record.port));
  await untilStopped(request.backend);
  rmSync(webRecordPath(id), { force: true });
} catch (error) {
  report(explain(error));
} finally {
  process.exit();
}

function serve({ port, earlierPort, backend, ...settings }: WebRequest, pid?: number): Promise<number> {
  const earlier = pid && earlierPort ? { pid, port: earlierPort } : undefined;
  const serveOn = (wanted: number): Promise<number> =>
    serveTerminal({ ...settings, port: wanted, earlier, assets: pageAssets() }, async (size) =>
      attachTerminal(await openMachine(id, backend), { size, isPage: true }),
    );
  return port === undefined && earlierPort
    ? serveOn(earlierPort).catch(() => serveOn(0))
    : serveOn(port ?? 0);
}

/** A connection to a distant machine may drop while the machine runs on. */
async function untilStopped(backend: string): Promise<void> {
  for (let failures = 0; failures < maxFailures; await sleep(reconnectMs * (1 + failures))) {
    try {
      await (await openMachine(id, backend)).connection.closed;
      failures = 0;
    } catch (error) {
      const { unreachable } = await listMachines(backend);
      if (hasErrorCode(error, 'unknown-machine', 'not-kept') && unreachable.length === 0) return;
      failures += 1;
    }
  }
}
