// MCP's view of an operation.
import { z } from 'zod';
import type { FindOptions, FoundCapsule } from '../../src/github/found-capsule.js';
import type { Argument, Arguments, runArguments, Values } from '../../src/operations/arguments.js';
import type { FrontEnd, Operation } from '../../src/operations/operations.js';
import type { RunInputs } from '../../src/runs/input-state.js';
import { readRecord } from '../../src/runs/record.js';
import { keyOf } from '../../src/support/hash.js';
import { type Access, hostFolder, requireAccess } from './access.js';
import { capturedText } from './capture-result.js';
import type { ToolResult } from './result.js';
import { runAndWait, waitSeconds } from './runs.js';
import type { ToolContext } from './tool.js';

/** Some clients turn an argument that holds JSON into an object, whatever the schema says. */
export const capsuleArgument = z.preprocess(
  (value) => (typeof value === 'object' && value !== null ? JSON.stringify(value) : value),
  z.string().min(1),
);

export const CAPSULE_HELP = "A path, https:// URL, GitHub issue link, capsuleUri, or the capsule's JSON.";

export const cwdArgument = z.string().optional().describe("The clone. Default: the project's folder.");

/** What every operation takes over MCP, beside its own arguments. */
export const callArguments = { cwd: cwdArgument, waitSeconds };

export type CallValues = Values<typeof runArguments> & { cwd?: string | undefined };

type Schemas<All extends Arguments> = {
  [Name in keyof All]: z.ZodOptional<z.ZodType<NonNullable<Values<All>[Name]>>>;
};

export function schemasOf<All extends Arguments>(all: All): Schemas<All> {
  const schemas = Object.entries(all).map(([name, argument]) => [
    name,
    schemaOf(argument).optional().describe(argument.help),
  ]);
  return Object.fromEntries(schemas);
}

/** Refuses the arguments that this client may not use. */
export async function frontEndFor(args: CallValues, context: ToolContext): Promise<FrontEnd> {
  return {
    cwd: await allowedFolder(args, context.access),
    openCapsule: (source, wanted) => capsuleOf(source, args.cwd, context, wanted),
    spell: (name) => name,
  };
}

/** The clone that the engine may read for this call. */
export async function allowedFolder(args: CallValues, access: Access): Promise<string | undefined> {
  const { repo, registryAuth, allowHost, backend } = args;
  const { defaultBackendName } = await import('../../src/engine/doctor.js');
  const { isRemoteUrl } = await import('../../src/source/remote-url.js');
  const folder = hostFolder(args.cwd, access);
  const isRepoUrl = repo !== undefined && isRemoteUrl(repo);
  if (repo !== undefined && !isRepoUrl)
    requireAccess(access, 'paths', 'a path as repo', 'Give a public URL.');
  if (registryAuth) requireAccess(access, 'private', 'registryAuth');
  if (args.conda?.length) requireAccess(access, 'private', 'conda');
  if (allowHost?.length) requireAccess(access, 'private', 'allowHost');
  if (backend !== undefined && backend !== defaultBackendName())
    requireAccess(access, 'private', 'another backend than the default', 'Leave backend out.');
  // Without a cwd, the engine fetches a URL as it would a stranger's: anonymously, from a public address.
  return isRepoUrl && !access.private ? undefined : folder;
}

/** Runs it, or joins the same run. The notes on which of an issue's capsules was taken go before the report's own. */
export async function perform<Result extends { notes: string[] }>(
  { kind, found, options, work }: Operation<Result>,
  seconds: number,
  context: ToolContext,
): Promise<ToolResult> {
  const key = await runKey(
    kind,
    found.map(({ capsule }) => capsule),
    options,
  );
  const withNotes = (report: Result): Result => ({
    ...report,
    notes: [...found.flatMap(({ notes }) => notes), ...report.notes],
  });
  return runAndWait({ kind, key, work: (run) => work(run).then(withNotes) }, seconds, context);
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

/** Two calls get the same key only if they must get the same verdict. */
export async function runKey(kind: string, capsules: unknown[], options: RunInputs): Promise<string> {
  const { inputState } = await import('../../src/runs/input-state.js');
  // With no capsule, the default base moves with the clone's own commit.
  const base = options.base ?? (options.fix && capsules.length === 0 ? 'HEAD' : undefined);
  return keyOf(kind, capsules, options, await inputState({ ...options, base }));
}

function schemaOf(argument: Argument): z.ZodType {
  switch (argument.kind) {
    case 'flag':
      return z.boolean();
    case 'text':
      return z.string();
    case 'list':
      return z.array(z.string());
    case 'whole':
      return z.int().min(1).max(argument.max);
    case 'number':
      return z.number().positive().max(argument.max);
  }
}
