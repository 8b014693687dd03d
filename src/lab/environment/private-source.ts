import type { InstallPlan } from '../../ecosystems/ecosystem.js';
import { isInstallFile } from '../../ecosystems/files.js';
import type { Snapshot } from '../../source/snapshot.js';
import type { Tree } from '../../source/tree.js';
import { printable } from '../../support/printable.js';

/** A plan draws on the snapshot and on the captured state. */
type States = Record<'snapshot' | 'captured' | 'anchor', Snapshot>;

/** A file that the plan's install is sent, and that must not reach a machine with public addresses. */
export function privateSourceIn(
  plan: InstallPlan,
  { snapshot, captured, anchor }: States,
): string | undefined {
  const published = [snapshot, captured, anchor].filter(({ anonymous }) => anonymous);
  const isPrivateIn = ({ entries, store }: Tree, path: string): boolean => {
    const id = entries.get(path)?.id;
    if (id === undefined || published.some(({ tree }) => tree.entries.get(path)?.id === id)) return false;
    return !isInstallFile(path) || store.disguisedBlobs.has(id);
  };
  return (
    plan.inputs.find((path) => isPrivateIn(snapshot.tree, path)) ??
    plan.quoted?.find((path) => isPrivateIn(snapshot.tree, path) || isPrivateIn(captured.tree, path))
  );
}

export function whyClosed(privateFile: string): string {
  return `The install holds ${printable(privateFile)}, which may be private, so it reaches only your registries and --allow-host.`;
}
