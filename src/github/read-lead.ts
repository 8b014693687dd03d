import { download } from '../capsule/load.js';
import { parseCapsule } from '../capsule/parse.js';
import type { Capsule } from '../capsule/schema.js';
import { TwinError } from '../support/errors.js';
import { isAttachment, type Lead } from './leads.js';
import type { GitHub } from './server.js';

export type Reading =
  | { kind: 'capsule'; capsule: Capsule }
  /** Meant as a capsule, or possibly one. */
  | { kind: 'unreadable'; why: string }
  | { kind: 'unrelated' };

/** Downloads go without the token, and under the rule for a stranger's links. */
export async function readLead(lead: Lead, github: GitHub, signal?: AbortSignal): Promise<Reading> {
  try {
    const capsule =
      lead.kind === 'pasted' ? parseCapsule(lead.json, 'it') : await fetchLink(lead.url, github, signal);
    return { kind: 'capsule', capsule };
  } catch (error) {
    if (!(error instanceof TwinError)) throw error;
    return mayBeCapsule(lead, error) ? { kind: 'unreadable', why: error.message } : { kind: 'unrelated' };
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

function mayBeCapsule(lead: Lead, { code }: TwinError): boolean {
  if (lead.kind === 'pasted' || lead.isNamed || code === 'capsule-newer') return true;
  const wasSeen = code === 'capsule-invalid' || code === 'capsule-too-large';
  return !wasSeen && isAttachment(lead.url) && /\.json$/i.test(lead.url.pathname);
}
