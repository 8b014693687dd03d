import { download } from '../capsule/load.js';
import { parseCapsule } from '../capsule/parse.js';
import type { Capsule } from '../capsule/schema.js';
import { TwinError } from '../support/errors.js';
import { isAttachment, type Lead } from './leads.js';
import type { GitHub } from './server.js';

export type Reading =
  | { kind: 'capsule'; capsule: Capsule }
  /** Possibly a capsule. `isOutOfReach`: attached as one, and GitHub did not hand it over. */
  | { kind: 'unreadable'; why: string; isOutOfReach: boolean }
  | { kind: 'unrelated' };

/** Downloads go without the token, and under the rule for a stranger's links. */
export async function readLead(lead: Lead, github: GitHub, signal?: AbortSignal): Promise<Reading> {
  try {
    const capsule =
      lead.kind === 'pasted' ? parseCapsule(lead.text, 'it') : await fetchLink(lead.url, github, signal);
    return { kind: 'capsule', capsule };
  } catch (error) {
    if (!(error instanceof TwinError)) throw error;
    return failedReading(lead, error);
  }
}

async function fetchLink(url: URL, { sites }: GitHub, signal?: AbortSignal): Promise<Capsule> {
  // The user's own server may be private. A stranger may name its attachments, and nothing else there.
  const isOwn = sites.includes(url.origin) && isAttachment(url);
  if (!isOwn && url.protocol !== 'https:') throw new TwinError('address-refused', 'its link is not https://');
  return download(url, {
    policy: { publicAddresses: true, registries: isOwn ? [url.origin] : [], allowedHosts: [] },
    signal,
  });
}

function failedReading(lead: Lead, { code, message: why }: TwinError): Reading {
  if (lead.kind === 'pasted' || code === 'capsule-newer')
    return { kind: 'unreadable', why, isOutOfReach: false };
  const isUnseen = isAttachment(lead.url) && code !== 'capsule-invalid' && code !== 'capsule-too-large';
  if (lead.isNamed) return { kind: 'unreadable', why, isOutOfReach: isUnseen };
  const mayBeCapsule = isUnseen && /\.json$/i.test(lead.url.pathname);
  return mayBeCapsule ? { kind: 'unreadable', why, isOutOfReach: false } : { kind: 'unrelated' };
}
