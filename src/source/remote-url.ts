import { TwinError } from '../support/errors.js';

const SCP_STYLE = /^(?:[\w.-]+@)?([a-z0-9][a-z0-9.-]+):(?!\/\/|:)\/?(.+)$/i;

export function isRemoteUrl(text: string): boolean {
  return /^(https?|ssh|git|git\+ssh|git\+https):\/\//i.test(text) || SCP_STYLE.test(text);
}

/** The HTTPS address of a remote that a stranger named, without credentials. Anything else is refused. */
export function httpsForm(remote: string): string {
  const scp = SCP_STYLE.exec(remote);
  const url = isRemoteUrl(remote) ? URL.parse(scp ? `https://${scp[1]}/${scp[2]}` : remote) : null;
  if (!url || !/^[a-z0-9[]/i.test(url.hostname) || /[\s\x00-\x1f]/.test(remote)) {
    const what = remote.startsWith('-') ? 'is a git option' : 'is a local path or has no HTTPS form';
    throw new TwinError('invalid-remote', `the remote ${JSON.stringify(remote.slice(0, 200))} ${what}`, {
      hint: 'Run twin in a clone that holds the commit, or name one with --repo.',
    });
  }
  const host = url.protocol.endsWith('https:') ? url.host : url.hostname;
  return `https://${host}${url.pathname}`;
}

/** Resolves a submodule's URL that is relative to its parent's remote. */
export function submoduleUrl(relative: string, parent: string): string {
  return new URL(relative, httpsForm(parent).replace(/\/?$/, '/')).href;
}
