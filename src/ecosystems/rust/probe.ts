import { join, posix } from 'node:path';
import { findUsage } from '../builds/usage.js';
import type { HostProject, Probe } from '../ecosystem.js';
import { commandOf, filesOf, lockfileOf } from '../host.js';
import { programName } from '../paths.js';
import { cargoTool, declaredRust, findWorkspaces, readLocked } from './workspace.js';

export async function probe(host: HostProject): Promise<Probe | null> {
  const files = filesOf(host);
  const usage = await findUsage(commandOf(host), files, cargoTool);
  if (!usage.called && usage.folders.length === 0) return null;
  const [workspace] = await findWorkspaces(usage.folders, files);
  const [rustc, cargo] = await Promise.all(
    ['rustc', 'cargo'].map((name) => versionOf(name, host, workspace)),
  );
  if (!rustc) return null;
  const locked = await readLocked(workspace, files);
  const manager = { name: 'cargo', ecosystem: 'rust', version: cargo ?? null, directory: workspace };
  return {
    runtimes: { rustc },
    tools: cargo ? { cargo } : {},
    packageManagers:
      workspace === undefined
        ? []
        : [
            {
              ...manager,
              declared: await declaredRust(workspace, files),
              ...(await lockfileOf(host, posix.join(workspace, 'Cargo.lock'))),
            },
          ],
    resolved: locked ? { rust: locked } : {},
    warnings: [],
  };
}

/** rustup chooses by `+name`, else by the folder that cargo starts in. */
async function versionOf(name: string, host: HostProject, workspace = '.'): Promise<string | undefined> {
  const [program = '', first = ''] = host.argv;
  const direct = ['cargo', 'rustc'].includes(programName(program));
  const path = direct ? program.replace(/(?:cargo|rustc)(?=(?:\.exe)?$)/i, name) : name;
  const output = await host.run([path, '--version'], {
    cwd: direct ? host.cwd : join(host.root, workspace),
    env: direct && first.startsWith('+') ? { RUSTUP_TOOLCHAIN: first.slice(1) } : {},
  });
  return /^(?:rustc|cargo) (\d[\w.-]*)/m.exec(output ?? '')?.[1];
}
