import { execFile } from 'node:child_process';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { memoize } from 'es-toolkit/function';
import { listFolder } from '../../../support/json-file.js';
import { foldersIn, type HostInstall, homeOfProgram } from '../../../toolchains/host-copy.js';

const lineOf = (version: string): string => version.split('.').slice(0, 2).join('.');

/** The system's Python, and those of pyenv and uv. */
export const hostPythons: HostInstall = {
  folders: () => [
    homeOfProgram('python3'),
    ...foldersIn(join(process.env.PYENV_ROOT ?? '~/.pyenv', 'versions')),
    ...foldersIn('~/.local/share/uv/python'),
    ...['/usr/local', '/usr'],
  ],
  async releasesIn(folder) {
    const names = listFolder(join(folder, 'lib')).filter(
      (name) =>
        /^python3\.\d+$/.test(name) &&
        [`bin/${name}`, `lib/${name}/venv`].every((path) => existsSync(join(folder, path))),
    );
    const found = names.map(async (name) => {
      const version = await versionOf(folder, name);
      return version ? { version, file: `bin/${name}` } : [];
    });
    return (await Promise.all(found)).flat();
  },
  belongs(path, version) {
    const name = `python${lineOf(version)}`;
    const [top = '', second, third] = path.split('/');
    const isOwn =
      second === undefined || second === name || (top === 'lib' && second.startsWith(`lib${name}.so`));
    const isUsers =
      top === 'lib' && /^(?:(?:site|dist)-packages|sitecustomize\.py|test|config-.*)$/.test(third ?? '');
    return /^(?:bin|lib|include)$/.test(top) && isOwn && !isUsers && !/\.opt-\d\.pyc$/.test(path);
  },
  async complete(folder, version) {
    for (const name of ['python', 'python3'])
      await symlink(`python${lineOf(version)}`, join(folder, 'bin', name));
  },
  // A shared build looks for its library where it was installed. That folder holds nothing else to load.
  adapt: ({ hostPath, guestPath }) =>
    listFolder(join(hostPath, 'lib')).some((name) => name.startsWith('libpython'))
      ? { env: { LD_LIBRARY_PATH: `${guestPath}/lib` } }
      : {},
};

const askVersion = memoize(
  ({ program }: { program: string; changedMs: number }): Promise<string> =>
    promisify(execFile)(program, ['-V'], { env: {} }).then(
      ({ stdout }) => stdout,
      () => '',
    ),
  { getCacheKey: JSON.stringify },
);

/** Only an install with headers says its whole version in a file. */
async function versionOf(folder: string, name: string): Promise<string | undefined> {
  const header = join(folder, 'include', name, 'patchlevel.h');
  const program = join(folder, 'bin', name);
  const text = existsSync(header)
    ? readFileSync(header, 'latin1')
    : await askVersion({ program, changedMs: statSync(program).ctimeMs });
  return /(?:PY_VERSION\s+"|^Python )(\d+\.\d+\.\d+)["\s]/m.exec(text)?.[1];
}
