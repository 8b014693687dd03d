import { mkdir, symlink } from 'node:fs/promises';
import { basename, join } from 'node:path';
import which from 'which';
import { z } from 'zod';
import { TwinError } from '../errors.js';
import { cachePath } from '../home.js';

const CLIENTS = ['micromamba', 'mamba', 'conda'];
const TIME_LIMIT_MS = 30 * 60_000;
const ONLY_CONDA_FORGE = ['--override-channels', '--channel', 'conda-forge'];

const releases = z.array(z.object({ version: z.string() }));
const searchResult = z.union([
  z.object({ result: z.object({ pkgs: releases }) }).transform((found) => found.result.pkgs),
  z.record(z.string(), releases).transform((found) => Object.values(found).flat()),
]);

export interface CondaContext {
  system: { arch: 'x64' | 'arm64' };
  signal?: AbortSignal;
}

export function platformOf(context: CondaContext): string {
  return context.system.arch === 'arm64' ? 'linux-aarch64' : 'linux-64';
}

/** Every version of a package that conda-forge has for the guest, as it spells them. */
export async function searchVersions(name: string, context: CondaContext): Promise<string[]> {
  const output = await runClient(['search', '--json', name], cachePath('conda'), name, context);
  return [...new Set(searchResult.parse(JSON.parse(output)).map((release) => release.version))];
}

interface Installation {
  specs: string[];
  dependencies: boolean;
  isUntrusted: boolean;
  prefix: string;
  /** Takes the downloads. They are not kept: the prefix is. */
  scratch: string;
}

export async function createPrefix(install: Installation, context: CondaContext): Promise<void> {
  const indexes = cachePath('conda', 'pkgs', 'cache');
  await mkdir(indexes, { recursive: true });
  await mkdir(join(install.scratch, 'pkgs'), { recursive: true });
  await symlink(indexes, join(install.scratch, 'pkgs', 'cache'), 'junction');
  const options = ['--yes', '--prefix', install.prefix, ...(install.dependencies ? [] : ['--no-deps'])];
  // A client that does not know these refuses, which is right: it would run the packages' code on the host.
  if (install.isUntrusted) options.push('--skip-run-link-scripts', '--no-pyc');
  await runClient(
    ['create', ...options, ...install.specs],
    install.scratch,
    install.specs.join(' '),
    context,
  );
}

async function runClient(
  args: string[],
  root: string,
  wanted: string,
  context: CondaContext,
): Promise<string> {
  const client = findClient(wanted);
  const { execa } = await import('execa');
  const ownOptions =
    args[0] === 'create' && basename(client).startsWith('conda') ? ['--no-default-packages'] : [];
  const result = await execa(client, [...args, ...ownOptions, ...ONLY_CONDA_FORGE], {
    env: {
      MAMBA_ROOT_PREFIX: root,
      CONDA_PKGS_DIRS: join(root, 'pkgs'),
      CONDA_SUBDIR: platformOf(context),
      // Solve for any current glibc system, whatever the host is.
      CONDA_OVERRIDE_GLIBC: '2.28',
      CONDA_OVERRIDE_LINUX: '4.18',
      CONDA_OVERRIDE_CUDA: '',
      CONDA_REGISTER_ENVS: 'false',
      MAMBA_REGISTER_ENVS: 'false',
      CONDA_ALLOW_SOFTLINKS: 'false',
      MAMBA_ALLOW_SOFTLINKS: 'false',
    },
    stdin: 'ignore',
    reject: false,
    timeout: TIME_LIMIT_MS,
    cancelSignal: context.signal,
  });
  context.signal?.throwIfAborted();
  if (!result.failed) return result.stdout;
  const said = (result.stderr || result.stdout || result.shortMessage || '').trim().slice(-1500);
  throw new TwinError('toolchain-unavailable', `could not get ${wanted} from conda-forge: ${said}`, {
    hint: `Check that \`${basename(client)} search -c conda-forge zlib\` works, and that it is a recent micromamba or mamba. Then try again.`,
  });
}

/** On Windows, a client cannot make Linux programs work at another path. */
export function condaClient(): string | undefined {
  const names = process.platform === 'win32' ? [] : CLIENTS;
  return names.map((name) => which.sync(name, { nothrow: true })).find(Boolean) ?? undefined;
}

function findClient(wanted: string): string {
  const client = condaClient();
  if (client) return client;
  throw new TwinError(
    'toolchain-unavailable',
    `${wanted} comes from conda-forge, and none of micromamba, mamba and conda is on the PATH`,
    {
      hint: 'Install micromamba (https://mamba.readthedocs.io), a single file, and try again. On Windows, use WSL.',
    },
  );
}
