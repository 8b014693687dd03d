import { join, posix } from 'node:path';
import { findUsage } from '../builds/usage.js';
import type { HostProject, Probe } from '../ecosystem.js';
import { commandOf, filesOf, lockfileOf } from '../host.js';
import { programName } from '../paths.js';
import { declaredGo, type GoBuild, goTool, readBuilds, releaseOf, versionsOf } from './build.js';

export async function probe(host: HostProject): Promise<Probe | null> {
  const files = filesOf(host);
  const usage = await findUsage(commandOf(host), files, goTool);
  if (!usage.called && usage.folders.length === 0) return null;
  const builds = await readBuilds(usage.folders, {
    paths: [],
    has: (path) => files.has(path) && !(host.env.GOWORK === 'off' && posix.basename(path) === 'go.work'),
    read: files.read,
  });
  const [build] = builds;
  const version = await goVersion(host, join(host.root, build?.folder ?? commandOf(host).cwd));
  if (!version) return null;
  const sums = posix.join(build?.folder ?? '.', build?.kind === 'work' ? 'go.work.sum' : 'go.sum');
  const manager = {
    name: 'go',
    ecosystem: 'go',
    version,
    declared: declaredGo(builds),
    directory: build?.folder,
  };
  return {
    runtimes: { go: version },
    tools: {},
    packageManagers: build ? [{ ...manager, ...(await lockfileOf(host, sums)) }] : [],
    resolved: build ? { go: versionsOf(builds) } : {},
    warnings: build ? await workspaceWarnings(host, build) : [],
  };
}

/** The toolchain that `go.mod` switches to, if it is already downloaded. */
async function goVersion(host: HostProject, cwd: string): Promise<string | undefined> {
  const [program = ''] = host.argv;
  const argv = [programName(program) === 'go' ? program : 'go', 'version'];
  const output =
    (await host.run(argv, { cwd, env: { GOPROXY: 'off' } })) ??
    (await host.run(argv, { cwd, env: { GOTOOLCHAIN: 'local' } }));
  return releaseOf(/^go version (?:devel )?go(\d[\w.]*)/m.exec(output ?? '')?.[1]);
}

async function workspaceWarnings(host: HostProject, build: GoBuild): Promise<string[]> {
  const path = posix.join(build.folder, 'go.work');
  if (build.kind !== 'work' || !(await host.run(['git', 'check-ignore', '--', path], { cwd: host.root })))
    return [];
  return [`git ignores ${path}, so a replay builds without it. To send it, add --include-file ${path}.`];
}
