import semver from 'semver';
import { guestPaths } from '../../support/guest-paths.js';
import { keyOf } from '../../support/hash.js';
import { shellCommand, shellWord } from '../../support/shell.js';
import { NOTE_MARKER, type Step } from '../ecosystem.js';
import { reusable } from '../reusable.js';
import type { Inputs } from './inputs.js';
import type { ManagerKind } from './manager-kind.js';
import type { Specs } from './manifest.js';
import type { Project } from './project.js';

/** twin's own files on a machine. */
export const WORK_FOLDER = `${guestPaths.root}/node`;
const DOWNLOADS = `${WORK_FOLDER}/downloads`;

interface Commands {
  /** Installs the lockfile as it is, or fails. */
  frozen: string;
  /** Resolves what the lockfile lacks. */
  open: string;
  env: Specs;
}

const COMMANDS: Record<ManagerKind, Commands> = {
  npm: { frozen: 'npm ci', open: 'npm install --no-save', env: {} },
  pnpm: {
    frozen: 'pnpm install --frozen-lockfile',
    open: 'pnpm install --no-frozen-lockfile',
    env: { XDG_CACHE_HOME: DOWNLOADS, pnpm_config_strict_dep_builds: 'false' },
  },
  yarn: {
    frozen: 'yarn install --frozen-lockfile',
    open: 'yarn install --pure-lockfile',
    env: { YARN_CACHE_FOLDER: DOWNLOADS, YARN_IGNORE_ENGINES: 'true', YARN_NO_PROGRESS: 'true' },
  },
  berry: {
    frozen: 'yarn install --immutable',
    open: 'yarn install',
    env: { YARN_ENABLE_MIRROR: '0', YARN_ENABLE_IMMUTABLE_INSTALLS: '0', YARN_ENABLE_INLINE_BUILDS: '1' },
  },
  bun: {
    frozen: 'bun install --frozen-lockfile',
    open: 'bun install',
    env: { BUN_INSTALL_CACHE_DIR: DOWNLOADS },
  },
};

export interface Resolving {
  /** The capsule's date, when the lockfile is missing or stale. */
  before: string | null;
  /** The fix leaves the project's ranges and overrides alone. */
  asksTheSame: boolean;
}

export function installStep(
  project: Project,
  { inputs, before, asksTheSame }: Resolving & { inputs: Inputs },
): Step {
  const { frozen, open } = COMMANDS[project.managerKind];
  const isFrozen = before === null && project.lockfile !== null;
  const tries = [isFrozen ? frozen : null, open].filter((command) => command !== null);
  // A fix gets neither: what it asks for anew is free of the date, and has to install as it stands.
  if (project.managerKind === 'npm' && asksTheSame) {
    if (before) tries.unshift(`${open} ${shellWord(`--before=${before}`)}`);
    // The reporter's own settings may have loosened the rules for peers.
    tries.push(`${open} --legacy-peer-deps`);
  }
  const [first, ...others] = tries;
  const fallbacks = others.map(
    (command) =>
      `{ ${shellCommand(['echo', `${NOTE_MARKER}The install fell back to \`${command}\`.`])}; ${command}; }`,
  );
  return {
    id: 'node-install',
    title: `install dependencies (${isFrozen ? frozen : `${project.manager} install`})`,
    cwd: project.folder,
    files: inputs.files,
    ...inBuildEnvironment(project, [
      [first, ...fallbacks].join(' || '),
      ...(inputs.standIns.length > 0 ? [shellCommand(['rm', '-f', '--', ...inputs.standIns])] : []),
    ]),
  };
}

/** Berry checks its lockfile before each run, so the one that it installed has to outlast the checkout. */
export function berryStateSteps({ folder }: Project): { save: Step; restore: Step } {
  const saved = `${WORK_FOLDER}/yarn-${keyOf(folder)}`;
  const save = `mkdir -p ${saved}\nfor file in yarn.lock .pnp.*; do [ ! -f "$file" ] || cp "$file" ${saved}; done`;
  return {
    save: { id: 'node-save-lockfile', title: "keep Yarn's lockfile", cwd: folder, script: save },
    restore: reusable({
      id: 'node-restore-lockfile',
      title: "restore Yarn's lockfile",
      cwd: folder,
      script: `cp -R ${saved}/. .`,
    }),
  };
}

/** Runs shell lines with what installs and native builds need, and leaves no downloads behind. */
export function inBuildEnvironment(project: Project, lines: string[]): Pick<Step, 'script' | 'env'> {
  const leftovers = [
    DOWNLOADS,
    `${guestPaths.home}/.yarn/berry/metadata`,
    `${guestPaths.home}/.local/share/pnpm/store/*/files`,
  ];
  const gyp = `${guestPaths.supplies}/npm/lib/node_modules/npm`;
  const berryProxy = ['HTTP', 'HTTPS'].map(
    (scheme) => `[ -z "$${scheme}_PROXY" ] || export YARN_${scheme}_PROXY="$${scheme}_PROXY"`,
  );
  return {
    script: [
      `export PATH="$PATH:${gyp}/node_modules/@npmcli/run-script/lib/node-gyp-bin:${gyp}/bin/node-gyp-bin"`,
      ...(project.managerKind === 'berry' ? berryProxy : []),
      ...lines,
      `rm -rf ${leftovers.join(' ')}`,
    ].join('\n'),
    env: {
      npm_config_cache: DOWNLOADS,
      npm_config_fetch_retries: '2',
      // By default each try at a registry that is down takes over a minute.
      npm_config_fetch_retry_mintimeout: '1000',
      npm_config_fetch_retry_maxtimeout: '10000',
      npm_config_audit: 'false',
      npm_config_fund: 'false',
      npm_config_engine_strict: 'false',
      npm_config_nodedir: guestPaths.projectNode,
      npm_config_node_gyp: `${gyp}/node_modules/node-gyp/bin/node-gyp.js`,
      // As root, old versions would run scripts as a user that a machine does not have.
      ...(project.managerKind === 'npm' &&
        semver.major(project.version) < 7 && { npm_config_unsafe_perm: 'true' }),
      // From 12 npm refuses these unless its user allows them, which the reporter did to have them installed.
      ...(project.managerKind === 'npm' &&
        semver.major(project.version) >= 12 && {
          npm_config_allow_git: 'all',
          npm_config_allow_remote: 'all',
        }),
      HUSKY: '0',
      ...COMMANDS[project.managerKind].env,
    },
  };
}
