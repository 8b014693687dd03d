import { terminalUser } from './gate.js';

/** What a person needs to open a browser terminal. */
export interface Invitation {
  url: string;
  user: string;
  password: string;
}

/** `address` keeps its own path and query. */
export function invitationTo(address: string, token: string, password: string): Invitation {
  const url = new URL(address);
  url.searchParams.set('token', token);
  return { url: url.href, user: terminalUser, password };
}

export function sharingWarning(idleSeconds: number): string {
  const [count, unit] = idleSeconds % 60 === 0 ? [idleSeconds / 60, 'minute'] : [idleSeconds, 'second'];
  return (
    'The link and the password together give a root shell on the machine, and any --env values. ' +
    'They are for the reporter alone: never put them in a public issue. ' +
    `The machine stops after ${count} idle ${unit}${count === 1 ? '' : 's'} or with \`twin stop\`; a hosted one is billed until then.`
  );
}
