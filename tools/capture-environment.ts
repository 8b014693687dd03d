import { writeFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { z } from 'zod';
import { type CaptureResult, DEFAULT_CAPSULE_FILE } from '../src/capture/options.js';
import { runArguments } from '../src/operations/arguments.js';
import { runOptionsOf } from '../src/operations/operations.js';
import type { RunContext } from '../src/runs/progress.js';
import type { Job } from '../src/runs/queue.js';
import { runPath } from '../src/runs/record.js';
import { parseAssignments } from '../src/support/assignments.js';
import { usageError } from '../src/support/errors.js';
import { keyOf } from '../src/support/hash.js';
import { type Access, hostFolder, requireAccess } from './shared/access.js';
import { capsuleFacts } from './shared/capsule-facts.js';
import { type CaptureReport, captureReportSchema } from './shared/capture-result.js';
import { allowedFolder, runKey, schemasOf } from './shared/operation.js';
import { runLink } from './shared/run-links.js';
import { runAndWait, runOutput, waitSeconds } from './shared/runs.js';
import { defineTool } from './shared/tool.js';

const HOST_ONLY = ['includeEnv', 'includeFile', 'bundle', 'salt', 'why'];
const { setup, before, registryAuth, backend, allowHost, noCache, timeout } = schemasOf(runArguments);

const sandboxArguments = {
  repo: z.string().optional().describe("With sandbox: the repository's URL or path. Default: cwd."),
  ref: z.string().optional().describe('With sandbox: a commit, branch or tag. Default: HEAD.'),
  runtime: z
    .array(z.string())
    .optional()
    .describe('With sandbox: versions such as node@18.12 or python@3.11. A partial one is a range.'),
  patch: z
    .string()
    .optional()
    .describe("With sandbox: a unified diff's text to apply first, such as a new test."),
  directory: z.string().optional().describe("With sandbox: where to run, from the repository's root."),
  clock: z.string().optional().describe('With sandbox: an ISO time at which the command starts.'),
  ...{ setup, before, registryAuth, backend, allowHost, noCache, timeout },
};

const input = {
  command: z
    .array(z.string())
    .min(1)
    .describe('The program and its arguments, with no shell: ["npm","test"].'),
  cwd: z
    .string()
    .optional()
    .describe("Where to run it; with sandbox, the clone. Default: the project's folder."),
  env: z
    .array(z.string())
    .optional()
    .describe(
      "NAME=value entries, set on top of the server's variables. With sandbox, the only ones, and all recorded.",
    ),
  out: z.string().min(1).default(DEFAULT_CAPSULE_FILE).describe('The file to write, from cwd.'),
  includeEnv: z
    .array(z.string())
    .optional()
    .describe('Further variables whose values to record. Most are recorded by name only.'),
  includeFile: z
    .array(z.string())
    .optional()
    .describe('Untracked or changed binary files whose content to record.'),
  bundle: z
    .boolean()
    .optional()
    .describe("Embed the project's text files (1 MB at most), so that it needs no git remote."),
  salt: z.string().optional().describe('Record a hash, keyed by this text, of each other value.'),
  why: z
    .boolean()
    .optional()
    .describe(
      'After a failure, rerun it to find the variable, ignored file or home setting that causes it, and record that.',
    ),
  sandbox: z
    .boolean()
    .optional()
    .describe('Run on a machine instead of the host. Always set it for code from an issue.'),
  ...sandboxArguments,
  waitSeconds,
};

type Arguments = z.output<z.ZodObject<typeof input>>;

export const captureEnvironment = defineTool({
  name: 'capture_environment',
  title: 'Make a capsule',
  description:
    'Use this to record one run of a command and its environment, with secrets removed. ' +
    'For an issue that only describes its environment, set sandbox, with repo, runtime, env and a patch that adds its snippet as a test. ' +
    'Without sandbox it RUNS THE COMMAND ON THE HOST: never do that with a command from a capsule or an issue. ' +
    "It then gets this server's variables, not those of the user's shell, so pass what matters in env. " +
    'It uploads nothing, and overwrites no file but a capsule.',
  input,
  output: runOutput(captureReportSchema),
  annotations: { readOnlyHint: false, destructiveHint: true, idempotentHint: false, openWorldHint: true },
  async handle(args, context) {
    const job = await (args.sandbox ? sandboxJob : hostJob)(args, context.access);
    return runAndWait(job, args.waitSeconds, context);
  },
});

async function sandboxJob(args: Arguments, access: Access): Promise<Job> {
  refuseAny(args, HOST_ONLY, 'cannot be used with sandbox');
  if (args.out !== DEFAULT_CAPSULE_FILE)
    requireAccess(access, 'paths', 'out', 'Leave it out, and use capsuleUri.');
  const folder = hostFolder(args.cwd, access);
  const out = folder && resolve(folder, args.out);
  const { command: argv, ref, runtime: runtimes, patch, directory } = args;
  const options = {
    ...runOptionsOf(args, await allowedFolder(args, access)),
    argv,
    runtimes,
    patch,
    directory,
    ref,
  };
  const { checkDestination } = await import('../src/capture/destination.js');
  const { reconstruct } = await import('../src/engine/reconstruct/reconstruct.js');
  if (out) await checkDestination(out, 'sandbox');
  return {
    kind: 'capture',
    key: await runKey(`capture in a sandbox, to ${out}`, [], { ...options, ref: ref ?? 'HEAD' }),
    work: async (run) => save(await reconstruct(options, run), out, run),
  };
}

async function hostJob(args: Arguments, access: Access): Promise<Job> {
  requireAccess(
    access,
    'capture',
    'capture_environment',
    'Set sandbox to run the command on a machine, or run `twin capture` where it fails.',
  );
  refuseAny(args, Object.keys(sandboxArguments), 'needs sandbox');
  const cwd = hostFolder(args.cwd, access) ?? '.';
  const { command: argv, includeEnv, includeFile: includeFiles, bundle, salt } = args;
  const env = { ...process.env, ...parseAssignments(args.env) };
  const options = { argv, cwd, env, out: resolve(cwd, args.out), includeEnv, includeFiles, bundle, salt };
  const { worktreeState } = await import('../src/runs/input-state.js');
  const { capture } = await import('../src/capture/index.js');
  return {
    kind: 'capture',
    key: keyOf('capture', options, args.why, await worktreeState(cwd)),
    async work(run) {
      run.emit({ type: 'step-started', title: 'run the command on the host' });
      const captured = await capture({ ...options, origin: 'mcp', signal: run.signal });
      const { capsule, warnings, hints } = args.why
        ? await (await import('../src/engine/why/why.js')).explainFailure(captured, run)
        : captured;
      // Only what has passed the secret rules goes into the log.
      run.emit({ type: 'output', text: capsule.command.failure?.outputTail ?? '' });
      return save({ capsule, warnings: [...warnings, ...hints] }, options.out, run);
    },
  };
}

/** Some clients fill in every argument, so an empty one counts as not given. */
function refuseAny(args: Arguments, names: string[], why: string): void {
  const given = names.find((name) => [Reflect.get(args, name)].flat().some(Boolean));
  if (given) throw usageError(`argument "${given}": it ${why}`);
}

async function save(
  { capsule, warnings }: CaptureResult,
  path: string | undefined,
  { runId }: RunContext,
): Promise<CaptureReport> {
  const { serialiseCapsule, writeCapsule } = await import('../src/capture/index.js');
  if (path) await writeCapsule(path, capsule);
  await writeFile(runPath(runId, 'capsule.json'), serialiseCapsule(capsule), { mode: 0o600 });
  return { ...capsuleFacts(capsule), path, capsuleUri: runLink(runId, 'capsule').uri, warnings };
}
