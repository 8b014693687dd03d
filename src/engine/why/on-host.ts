import { copyFile, mkdir, mkdtemp, readdir, realpath, rm, stat, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, posix } from 'node:path';
import type { Reporter } from '../../capture/host-capture.js';
import { createRecorder } from '../../capture/recorder.js';
import { runCommand } from '../../capture/run/index.js';
import { compareReadings, type Reading, readRun } from '../../failure/index.js';
import { filesIn, type PrivateFile, type PrivateItem, type Rerun, variablesIn } from './private-item.js';

/** Reruns the command where it failed, with fewer of `all` the variables and in another home folder. */
export function hostRerun(
  reporter: Reporter,
  failure: Reading,
  all: PrivateItem[],
  { signal, timeoutMs }: { signal: AbortSignal; timeoutMs: number },
): Rerun {
  const { project, program, argv } = reporter;
  const searched = new Set(variablesIn(all).map(({ name }) => name));
  const fixed = Object.entries(reporter.env).filter(([name]) => !searched.has(name));
  const settings = filesIn(all).map(({ name }) => name.slice(2));
  return async (items) => {
    const home = await realpath(await mkdtemp(join(tmpdir(), 'twin-home-')));
    try {
      await mirror(reporter.home, home, '.', { settings, chosen: filesIn(items) });
      const values = variablesIn(items).map(({ name, value }) => [
        name,
        name === 'XDG_CONFIG_HOME' ? value.replace(reporter.home, home) : value,
      ]);
      const homes = process.platform === 'win32' ? { HOME: home, USERPROFILE: home } : { HOME: home };
      const env = { ...Object.fromEntries([...fixed, ...values]), ...homes };
      const redactor = reporter.newRedactor();
      const recorder = createRecorder(redactor);
      const limit = AbortSignal.any([signal, AbortSignal.timeout(Math.ceil(timeoutMs))]);
      const launch = { program, argv, env, recorder, cwd: project.cwd, attached: false, signal: limit };
      const exit = await runCommand(launch).catch((error) => {
        if (!limit.aborted || signal.aborted) throw error;
      });
      if (!exit) return 'unresolved';
      if (exit.exitCode === 0) return 'pass';
      const output = recorder.end().excerpt.replaceAll(redactor.text(home), '~');
      const reading = readRun({ ...exit, output, root: redactor.text(project.root) });
      return compareReadings(failure, reading).result === 'same-failure' ? 'fail' : 'unresolved';
    } finally {
      await rm(home, { recursive: true, force: true });
    }
  };
}

/** Toolchains and caches are linked. Settings are copies, so that no rerun changes the user's own. */
async function mirror(
  from: string,
  to: string,
  folder: string,
  files: { settings: string[]; chosen: PrivateFile[] },
): Promise<void> {
  for (const name of await readdir(join(from, folder)).catch(() => [])) {
    const path = posix.join(folder, name);
    const [source, target] = [join(from, path), join(to, path)];
    if (files.settings.includes(path)) {
      const file = files.chosen.find((each) => each.name === `~/${path}`);
      if (file) await writeFile(target, file.content, { mode: file.executable ? 0o700 : 0o600 });
    } else if (files.settings.some((setting) => setting.startsWith(`${path}/`))) {
      await mkdir(target);
      await mirror(from, to, path, files);
    } else {
      // Windows lets anyone link a folder, but not a file.
      const mustCopy = process.platform === 'win32' && (await stat(source).catch(() => null))?.isFile();
      await (mustCopy ? copyFile(source, target) : symlink(source, target, 'junction')).catch(() => {});
    }
  }
}
