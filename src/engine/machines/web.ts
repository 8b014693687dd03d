import { mkdirSync } from 'node:fs';
import { withBuildLock } from '../../support/build-lock.js';
import { TwinError } from '../../support/errors.js';
import { statePath } from '../../support/home.js';
import { readJson } from '../../support/json-file.js';
import { newSecret } from '../../web-terminal/gate.js';
import { type Invitation, invitationTo } from '../../web-terminal/invitation.js';
import { checkEntry, type OpenMachine } from './open.js';
import { startResident, stopResident } from './resident.js';
import { urlOf, type WebAddress } from './web-address.js';
import { type WebRecord, webRecordPath } from './web-record.js';

/** What `web-terminal.main.ts` reads from its stdin, where no other user sees it. */
export interface WebRequest extends WebAddress {
  backend: string;
  token: string;
  password: string;
  /** Taken if it is free and no port was asked for, so that links and tunnels stay good. */
  earlierPort: number | undefined;
}

export interface WebTerminal extends Invitation {
  /** Where it listens, when `url` is a tunnel's. */
  localUrl?: string;
}

/** Serves the machine's terminal to browsers until the machine stops. Replaces an earlier password. */
export async function openWebTerminal(machine: OpenMachine, address: WebAddress): Promise<WebTerminal> {
  const { id, backend } = machine;
  await checkEntry(machine.connection);
  mkdirSync(statePath('machines'), { recursive: true, mode: 0o700 });
  // Two servers at once would leave one, with its password, that nothing stops.
  return withBuildLock(`web-${id}`, async () => {
    const earlier = readJson<WebRecord>(webRecordPath(id));
    const [token, password] = [earlier?.token ?? newSecret(), newSecret()];
    await stopResident(webRecordPath(id));
    const request: WebRequest = { ...address, backend, token, password, earlierPort: earlier?.port };
    const said = await startResident('web-terminal.js', id, JSON.stringify(request));
    const port = Number(said);
    if (!port) {
      throw new TwinError(
        'no-web-terminal',
        `no browser terminal runs on ${id}: ${said || 'it ended at once'}`,
      );
    }
    const localUrl = urlOf({ ...address, publicUrl: undefined }, port);
    return { ...invitationTo(urlOf(address, port), token, password), ...(address.publicUrl && { localUrl }) };
  });
}
