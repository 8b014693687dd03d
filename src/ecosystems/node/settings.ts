import { guestPaths } from '../../support/guest-paths.js';
import { recordOf, textOf } from '../../support/shapes.js';
import type { ToolchainRequest } from '../ecosystem.js';
import type { ManagerKind } from './manager-kind.js';
import type { Specs } from './manifest.js';
import type { Project } from './project.js';
import type { NpmRegistries } from './registry/packument.js';

/** The scopes that have a registry of their own in this project. */
export function projectScopes({ npmrc, settings }: Project): Specs {
  const inNpmrc = Object.entries(npmrc).flatMap(([key, url]) =>
    /^@.+:registry$/.test(key) ? [[key.split(':')[0], url]] : [],
  );
  const inYarnrc = Object.entries(recordOf(settings.npmScopes)).flatMap(([scope, value]) => {
    const url = textOf(recordOf(value).npmRegistryServer);
    return url ? [[`@${scope}`, url]] : [];
  });
  return { '@jsr': 'https://npm.jsr.io/', ...Object.fromEntries([...inNpmrc, ...inYarnrc]) };
}

/** The machine's own settings files, for what variables cannot carry. */
export function homeSettings({ npmScopes }: NpmRegistries): Record<string, string> {
  const scopes = Object.entries(npmScopes);
  if (scopes.length === 0) return {};
  const forYarn = Object.fromEntries(
    scopes.map(([scope, url]) => [scope.slice(1), { npmRegistryServer: url }]),
  );
  return {
    [`${guestPaths.home}/.npmrc`]: scopes.map(([scope, url]) => `${scope}:registry=${url}\n`).join(''),
    [`${guestPaths.home}/.yarnrc.yml`]: JSON.stringify({ npmScopes: forYarn }),
  };
}

/** Variables for installs and attempts alike: the user's registry, and a manager that stays as it is. */
export function managerEnv(
  toolchains: ToolchainRequest[],
  projects: Project[],
  registries: NpmRegistries,
): Specs {
  const env: Specs = Object.assign({}, ...projects.map(tokenVariables), {
    npm_config_registry: registries.npm,
    npm_config_update_notifier: 'false',
    // Attempts are offline, where npx would try for over a minute before it turned to its cache.
    npm_config_fetch_retries: '0',
  });
  const uses = (managerKind: ManagerKind): boolean =>
    projects.some((project) => project.managerKind === managerKind);
  const pnpm = toolchains.find(({ name }) => name === 'pnpm');
  if (pnpm) {
    const isOld = Number.parseInt(pnpm.version ?? '', 10) < 11;
    const settings = isOld
      ? { manage_package_manager_versions: 'false', package_manager_strict: 'false' }
      : { pm_on_fail: 'ignore', registry: registries.npm };
    for (const [name, value] of Object.entries({ ...settings, verify_deps_before_run: 'false' })) {
      env[`${isOld ? 'npm' : 'pnpm'}_config_${name}`] = value;
    }
  }
  if (uses('berry')) {
    const urls = [registries.npm, ...Object.values(registries.npmScopes)].map((url) => new URL(url));
    const plain = new Set(
      urls.filter(({ protocol }) => protocol === 'http:').map(({ hostname }) => hostname),
    );
    Object.assign(env, { YARN_NPM_REGISTRY_SERVER: registries.npm, YARN_ENABLE_TELEMETRY: '0' });
    if (plain.size > 0) env.YARN_UNSAFE_HTTP_WHITELIST = [...plain].join(',');
  } else if (uses('yarn'))
    Object.assign(env, { YARN_REGISTRY: registries.npm, YARN_DISABLE_SELF_UPDATE_CHECK: 'true' });
  if (projects[0]?.files.paths.some((path) => path.endsWith('binding.gyp')))
    env.npm_config_nodedir = guestPaths.projectNode;
  return env;
}

/** Managers refuse to start when their settings name a variable that is not set. */
function tokenVariables({ npmrc, settings }: Project): Specs {
  const names = JSON.stringify([npmrc, settings]).matchAll(/(?:auth\w{0,10}|password)":"\$\{(\w+)\}/gi);
  return Object.fromEntries([...names].map(([, name]) => [name, '']));
}
