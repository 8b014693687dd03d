import { mkdirSync } from 'node:fs';
import { openBackend } from '../backends/index.js';
import { withBuildLock } from '../support/build-lock.js';
import { TwinError, usageError } from '../support/errors.js';
import { statePath } from '../support/home.js';
import { readJson } from '../support/json-file.js';
import { newSecret } from '../web-terminal/gate.js';
import { type Invitation, invitationTo, sharingWarning } from '../web-terminal/invitation.js';
import type { Heading } from '../web-terminal/page.js';
import { readAbout } from './about.js';
import { checkEntry, type OpenMachine, shellStart } from './open.js';
import { liveResident, startResident } from './resident.js';
import { isChosen, urlOf, type WebAddress } from './web-address.js';
import { type WebRecord, webRecordPath } from './web-record.js';

/** What `web-terminal.main.ts` reads from its stdin, where no other user sees it. */
export interface WebRequest extends WebAddress {
  backend: string;
  heading: Heading;
  token: string;
  password: string;
  /** Taken if it is free and no port was asked for, so that links and tunnels stay good. */
  earlierPort: number | undefined;
}

interface WebTerminal extends Invitation {
  /** Where it listens, when `url` is a tunnel's. */
  localUrl?: string;
}

/** Serves the machine's terminal to browsers until the machine stops. Replaces an earlier password, unless it fails. */
export async function openWebTerminal(
  machine: OpenMachine,
  address: WebAddress,
): Promise<WebTerminal & { warning: string }> {
  await checkEntry(machine.connection);
  const { project, command, idleSeconds } = await readAbout(machine);
  const heading = { project, command, machine: machine.id };
  const terminal =
    (await hostedTerminal(machine, address, heading)) ?? (await ownTerminal(machine, address, heading));
  return { ...terminal, warning: sharingWarning(idleSeconds) };
}

function ownTerminal(
  { id, backend }: OpenMachine,
  address: WebAddress,
  heading: Heading,
): Promise<WebTerminal> {
  mkdirSync(statePath('machines'), { recursive: true, mode: 0o700 });
  // Two servers at once would leave one, with its password, that nothing stops.
  return withBuildLock(`web-${id}`, async () => {
    const earlier = readJson<WebRecord>(webRecordPath(id));
    const [token, password] = [earlier?.token ?? newSecret(), newSecret()];
    const request: WebRequest = { ...address, backend, heading, token, password, earlierPort: earlier?.port };
    const said = await startResident('web-terminal.js', id, JSON.stringify(request));
    const port = Number(said);
    if (!port) {
      const message = `no new browser terminal could start on ${id}: ${said || 'it ended at once'}`;
      const hint = liveResident(webRecordPath(id)) ? 'The earlier link and password still work.' : undefined;
      throw new TwinError('no-web-terminal', message, { hint });
    }
    const localUrl = urlOf({ ...address, publicUrl: undefined }, port);
    return { ...invitationTo(urlOf(address, port), token, password), ...(address.publicUrl && { localUrl }) };
  });
}

/** Null unless the backend serves terminals itself. It then always does, so that one password is valid at most. */
async function hostedTerminal(
  { id, backend }: OpenMachine,
  address: WebAddress,
  heading: Heading,
): Promise<WebTerminal | null> {
  const service = await openBackend(backend);
  if (!service.shareTerminal) return null;
  if (isChosen(address)) {
    throw usageError(
      `the ${backend} backend serves the terminal at an address of its own`,
      'Leave out --host, --port, --public-url and --tls-….',
    );
  }
  const [token, password] = [newSecret(), newSecret()];
  const url = await service.shareTerminal(id, { heading, token, password, start: shellStart });
  return invitationTo(url, token, password);
}
