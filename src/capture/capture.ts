import { realpath, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, resolve } from 'node:path';
import { isRepositoryPath } from '../capsule/paths.js';
import { createRedactor } from '../redaction/index.js';
import { usageError } from '../support/errors.js';
import { assembleCapsule } from './assemble.js';
import { checkDestination } from './destination.js';
import { checkEnvOptions, normaliseEnv, recordEnv } from './environment.js';
import { describeLocale, describeOs } from './host.js';
import {
  type CaptureOptions,
  type CaptureResult,
  DEFAULT_CAPSULE_FILE,
  type Environment,
} from './options.js';
import { probeToolchains } from './probes.js';
import { createRecorder } from './recorder.js';
import { runCommand } from './run/index.js';
import { findProgram } from './run/program.js';
import { recordSource, warnOfRedactedFiles } from './source/index.js';
import { readPrivateValues } from './source/private-files.js';
import { findProject, pathInProject } from './source/project.js';
import { suggestVariables } from './suggestions.js';

/** Runs a command on this computer and describes the run. Writes nothing. */
export async function capture(options: CaptureOptions): Promise<CaptureResult> {
  const { argv, origin, signal } = options;
  const { platform } = process;
  const env = normaliseEnv(options.env ?? process.env, platform);
  const cwd = await existingFolder(options.cwd);
  const out = resolve(cwd, options.out ?? DEFAULT_CAPSULE_FILE);
  checkEnvOptions(options);
  const program = findProgram(argv, cwd, env);
  await checkDestination(out, origin);

  const project = await findProject(cwd, env);
  const { root } = project;
  const folder = pathInProject(root, cwd) || '.';
  if (!isRepositoryPath(folder)) throw usageError(`${cwd} is not a folder of the project's own files`);
  const redactor = createRedactor({
    env,
    ...(await readPrivateValues(project)),
    home: homedir(),
    project: { root, users: userNames(env) },
  });

  // The source is read before the command can rewrite it, and the packages after it may have installed them.
  const [source, os, locale] = await Promise.all([
    recordSource(project, { ...options, out }, redactor),
    describeOs(root),
    describeLocale(env, platform),
  ]);
  signal?.throwIfAborted();
  const startedAt = new Date();
  const recorder = createRecorder(redactor);
  const run = await runCommand({ program, argv, cwd, env, signal, attached: origin === 'shell', recorder });
  const variables = recordEnv(env, { ...options, platform }, redactor);
  const [suggestions, installed] = await Promise.all([
    run.exitCode === 0 ? [] : suggestVariables(project, variables),
    probeToolchains({ root, cwd, argv, env, platform }),
  ]);
  signal?.throwIfAborted();

  const capsule = assembleCapsule(
    {
      origin,
      startedAt,
      run: {
        ...run,
        argv,
        cwd: folder,
        root,
        program: installedProgram(root, program, argv),
        output: recorder.end(),
      },
      os,
      installed,
      source,
      env: variables,
      locale,
    },
    redactor,
  );
  return {
    capsule,
    warnings: [...source.warnings, ...warnOfRedactedFiles(source), ...installed.warnings, ...suggestions],
  };
}

/** `npx` and package scripts put the project's programs on the `PATH`, which a capsule does not hold. */
function installedProgram(root: string, program: string, [name = '']: string[]): string | undefined {
  const path = pathInProject(root, program);
  const isInstalled = isRepositoryPath(path) && /(^|\/)node_modules\/\.bin\//.test(path);
  return isInstalled && !/[/\\]/.test(name) ? path : undefined;
}

function userNames(env: Environment): string[] {
  const names = [env.USER, env.LOGNAME, env.USERNAME, env.SUDO_USER, basename(homedir())];
  return names.filter((name) => name !== undefined);
}

async function existingFolder(path: string): Promise<string> {
  const found = await stat(path).catch(() => null);
  if (!found?.isDirectory()) throw usageError(`${path} is not a folder`, 'Name the folder to run in.');
  return realpath(path);
}
