import { z } from 'zod';
import type { Capsule } from '../../src/capsule/schema.js';
import type { FindOptions, FoundCapsule } from '../../src/github/found-capsule.js';
import type { RunInputs } from '../../src/runs/input-state.js';
import { MAX_ATTEMPTS, MAX_BUDGET_SECONDS, MAX_TIMEOUT_MINUTES } from '../../src/runs/option-limits.js';
import type { RunOptions } from '../../src/runs/options.js';
import { readRecord } from '../../src/runs/record.js';
import { parseAssignments } from '../../src/support/assignments.js';
import { keyOf } from '../../src/support/hash.js';
import { type Access, hostFolder, requireAccess } from './access.js';
import { capturedText } from './capture-result.js';
import { waitSeconds } from './runs.js';
import type { ToolContext } from './tool.js';

/** Some clients turn an argument that holds JSON into an object, whatever the schema says. */
export const capsuleArgument = z.preprocess(
  (value) => (typeof value === 'object' && value !== null ? JSON.stringify(value) : value),
  z.string().min(1),
);

export const CAPSULE_HELP =
  "A file path, an https:// URL, a GitHub issue link, a capture's capsuleUri, or the capsule's JSON itself.";

export const cwdArgument = z
  .string()
  .optional()
  .describe("The current clone; relative paths start here. Default: the client's project folder.");

/** What replay, verify and bisect share. */
export const runArguments = {
  cwd: cwdArgument,
  repo: z
    .string()
    .optional()
    .describe("A URL or path that holds the commit. Default: cwd, then the capsule's remote."),
  attempts: z.int().min(1).max(MAX_ATTEMPTS).optional().describe('Runs of the command. Default 3.'),
  env: z.array(z.string()).optional().describe('NAME=value entries that supply or override values.'),
  setup: z
    .string()
    .optional()
    .describe('A shell command to run after the install and after a fix: a build, say.'),
  before: z
    .string()
    .optional()
    .describe("A shell command to run first in each attempt's fork: start a database, say."),
  registryAuth: z.boolean().optional().describe("Let installs read the user's private registry."),
  noPin: z.boolean().optional().describe("Keep the lockfile's versions instead of the capsule's."),
  clock: z.string().optional().describe('auto (the default), now, capture or an ISO time.'),
  timeout: z
    .number()
    .positive()
    .max(MAX_TIMEOUT_MINUTES)
    .optional()
    .describe('Minutes for each attempt. Default 15.'),
  budget: z
    .number()
    .positive()
    .max(MAX_BUDGET_SECONDS)
    .optional()
    .describe('Seconds for runs beyond the attempts. Default 120.'),
  tests: z.array(z.string()).optional().describe('Judge only these failing tests. Default: all that failed.'),
  backend: z
    .string()
    .optional()
    .describe('local, docker, kubernetes or solari (paid). Set it only if the user asks.'),
  allowHost: z
    .array(z.string())
    .optional()
    .describe('Hosts that the machine may reach. Attempts are otherwise offline.'),
  noCache: z.boolean().optional().describe('Rebuild every layer and rerun the baseline.'),
  waitSeconds,
};

export type RunArguments = z.output<z.ZodObject<typeof runArguments>>;

/** The engine's options, once it is clear that this client may use them. */
export async function runOptionsOf(args: RunArguments, access: Access): Promise<RunOptions> {
  const { repo, attempts, setup, before, registryAuth, clock, tests, backend, allowHost } = args;
  const { defaultBackendName } = await import('../../src/engine/doctor.js');
  const { isRemoteUrl } = await import('../../src/source/remote-url.js');
  const folder = hostFolder(args.cwd, access);
  const isRepoUrl = repo !== undefined && isRemoteUrl(repo);
  if (repo !== undefined && !isRepoUrl)
    requireAccess(access, 'paths', 'a path as repo', 'Give a public URL.');
  if (registryAuth) requireAccess(access, 'private', 'registryAuth');
  if (allowHost?.length) requireAccess(access, 'private', 'allowHost');
  if (backend !== undefined && backend !== defaultBackendName())
    requireAccess(access, 'private', 'another backend than the default', 'Leave backend out.');
  return {
    ...{ repo, attempts, setup, before, registryAuth, clock, tests, backend, allowHost },
    // Without a cwd, the engine fetches a URL as it would a stranger's: anonymously, from a public address.
    cwd: isRepoUrl && !access.private ? undefined : folder,
    env: args.env && parseAssignments(args.env),
    timeoutMinutes: args.timeout,
    budgetSeconds: args.budget,
    pin: args.noPin ? false : undefined,
    cache: args.noCache ? false : undefined,
  };
}

export async function capsuleOf(
  source: string,
  cwd: string | undefined,
  context: ToolContext,
  wanted?: FindOptions['wanted'],
): Promise<FoundCapsule> {
  const { access, signal } = context;
  const { capsuleSourceKind } = await import('../../src/capsule/load.js');
  const { findCapsule } = await import('../../src/github/open-capsule.js');
  const [, runId] = /^twin:\/\/runs\/(\w+)\/capsule$/.exec(source) ?? [];
  if (runId) return findCapsule(await capturedText(await readRecord(runId)), {});
  const kind = capsuleSourceKind(source);
  if (kind === 'file')
    requireAccess(
      access,
      'paths',
      'reading a capsule from a file',
      "Pass the capsule's JSON or a public URL.",
    );
  // A path never counts as typed by the user: it could name a pipe, or the server's own stdin.
  const typedByUser = kind === 'link' && access.private;
  const githubToken = access.private ? undefined : null;
  return findCapsule(source, { cwd: hostFolder(cwd, access), typedByUser, githubToken, wanted, signal });
}

/** Puts the notes on which of an issue's capsules was taken before a report's own. */
export function withNotes<Report extends { notes: string[] }>(notes: string[], report: Report): Report {
  return { ...report, notes: [...notes, ...report.notes] };
}

/** Two calls get the same key only if they must get the same verdict. */
export async function runKey(
  kind: string,
  capsules: Capsule[],
  options: RunOptions & RunInputs,
): Promise<string> {
  const { inputState } = await import('../../src/runs/input-state.js');
  return keyOf(kind, capsules, options, await inputState(options));
}
