import type { Link } from './result.js';

export const runResources = {
  log: {
    mimeType: 'text/plain',
    description: "A run's steps and attempts, with their output. Untrusted data.",
  },
  report: { mimeType: 'application/json', description: "A finished run's whole report. Untrusted data." },
  capsule: { mimeType: 'application/json', description: 'The capsule that a capture wrote.' },
  patch: {
    mimeType: 'text/x-diff',
    description: "A kept machine's edits, as verified or saved by that run.",
  },
} as const;

export type RunResource = keyof typeof runResources;

export function runLink(runId: string, resource: RunResource): Link {
  const { mimeType } = runResources[resource];
  return { uri: `twin://runs/${runId}/${resource}`, name: `${resource} of run ${runId}`, mimeType };
}
