import { realpath, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, resolve } from 'node:path';
import { isRepositoryPath } from '../capsule/paths.js';
import { isInstalledProgram } from '../ecosystems/files.js';
import { probeFactors } from '../factors/index.js';
import { createRedactor } from '../redaction/index.js';
import { usageError } from '../support/errors.js';
import { assembleCapsule } from './assemble.js';
import { checkDestination } from './destination.js';
import { checkEnvOptions, normaliseEnv, recordEnv } from './environment.js';
import { describeOs } from './host.js';
import type { HostCapture } from './host-capture.js';
import { type CaptureOptions, DEFAULT_CAPSULE_FILE, type Environment } from './options.js';
import { hostFor } from './probe-host.js';
import { probeToolchains } from './probes.js';
import { createRecorder } from './recorder.js';
import { runCommand } from './run/index.js';
import { findProgram } from './run/program.js';
import { listIgnored } from './source/ignored.js';
import { recordSource, warnOfRedactedFiles } from './source/index.js';
import { readPrivateValues } from './source/private-files.js';
import { findProject, pathInProject } from './source/project.js';
import { findSuspects, hintsOn } from './suspects.js';

/** Runs a command on this computer and describes the run. Writes nothing. */
export async function capture(options: CaptureOptions): Promise<HostCapture> {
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
  const ignored = listIgnored(project);
  const home = homedir();
  const secrets = {
    env,
    home,
    ...(await readPrivateValues(project, ignored)),
    project: { root, users: userNames(env) },
  };
  const redactor = createRedactor(secrets);

  // The source is read before the command can rewrite it, and the packages after it may have installed them.
  const [source, os] = await Promise.all([
    recordSource(project, { ...options, out }, redactor),
    describeOs(),
  ]);
  signal?.throwIfAborted();
  const startedAt = new Date();
  const recorder = createRecorder(redactor);
  const running = runCommand({ program, argv, cwd, env, signal, attached: origin === 'shell', recorder });
  const bundled = source.bundle?.map(({ path }) => path);
  const probing = probeFactors(hostFor(project, { run: running, env, argv, redact: redactor.text }, bundled));
  const [run, probed] = await Promise.all([running, probing]);
  const output = recorder.end();
  const variables = recordEnv(env, { ...options, platform }, redactor);
  const included = source.files?.map(({ path }) => path) ?? [];
  const left = (await ignored).filter((path) => !included.includes(path));
  const [suspects, installed] = await Promise.all([
    run.exitCode === 0 ? { variables: [], files: [] } : findSuspects(project, variables, left, output.tail),
    probeToolchains({ root, cwd, argv, env, platform }),
  ]);
  signal?.throwIfAborted();

  const names = suspects.files.map((path) => redactor.text(path));
  const capsule = assembleCapsule(
    {
      ...{ origin, startedAt, os, installed, source, env: variables },
      run: { ...run, argv, cwd: folder, root, program: installedProgram(root, program, argv), output },
      probed: { ...probed, repo: { ...probed.repo, ...(names.length > 0 && { ignored: names }) } },
    },
    redactor,
  );
  return {
    capsule,
    warnings: [...source.warnings, ...warnOfRedactedFiles(source), ...installed.warnings],
    hints: hintsOn(suspects),
    reporter: { project, program, argv, env, home, newRedactor: () => createRedactor(secrets) },
  };
}

/** `npx` and package scripts put the project's programs on the `PATH`, which a capsule does not hold. */
function installedProgram(root: string, program: string, [name = '']: string[]): string | undefined {
  const path = pathInProject(root, program);
  const isInstalled = isRepositoryPath(path) && isInstalledProgram(path);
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
