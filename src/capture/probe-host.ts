import type { Host } from '../factors/host.js';
import { ask } from './ask.js';
import { entriesOf, type Project } from './source/project.js';

const GIT_TIMEOUT_MS = 5000;

type Run = Pick<Host, 'env' | 'argv' | 'run' | 'redact'>;

/** This computer as the factors' probes see it. `bundled` are the paths of a bundle. */
export function hostFor(project: Project, run: Run, bundled?: string[]): Host {
  const hasGit = project.isRepository && !bundled;
  return {
    ...run,
    root: project.root,
    cwd: project.cwd,
    gitSettings: project.settings,
    platform: process.platform,
    paths: async () => (hasGit ? entriesOf(await project.git(['ls-files', '-z'])) : (bundled ?? [])),
    async ask(argv, env) {
      const { stdout, stderr } = await ask(argv, { env });
      return `${stdout}${stderr}`;
    },
    async git(args) {
      const result = hasGit ? await project.git(args, GIT_TIMEOUT_MS) : null;
      return result?.ok ? result.text : null;
    },
  };
}
