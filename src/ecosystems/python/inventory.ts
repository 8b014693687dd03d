import { normaliseName } from './requirement.js';

const MARK = 'twin-inventory:';

/** Lists an interpreter's distributions. Runs on Python 2.7 and later, and imports nothing of the project's. */
const SCRIPT = String.raw`
import sys
sys.path[:] = [entry for entry in sys.path if entry not in ('', '.')]
import io, json, os, platform

def read(*parts):
    try:
        with io.open(os.path.join(*parts), encoding='utf8', errors='replace') as file:
            return file.read()
    except EnvironmentError:
        return ''

found = []
for folder in sys.path:
    try:
        names = sorted(os.listdir(folder))
    except EnvironmentError:
        continue
    for name in names:
        if not (name.endswith(('.dist-info', '.egg-info')) or name == 'EGG-INFO'):
            continue
        path = os.path.join(folder, name)
        text = read(path, 'METADATA') or read(path, 'PKG-INFO') or read(path)
        headers = [line.partition(':') for line in text.split('\n\n')[0].split('\n')]
        values = lambda key: [value.strip() for field, _, value in headers if field == key]
        if values('Name') and values('Version'):
            found.append({
                'name': values('Name')[0], 'version': values('Version')[0], 'requires': values('Requires-Dist'),
                'folder': folder, 'installer': read(path, 'INSTALLER'), 'origin': read(path, 'direct_url.json'),
            })
print('${MARK}' + json.dumps({
    'version': platform.python_version(), 'implementation': platform.python_implementation(),
    'prefix': sys.prefix, 'distributions': found,
}))
`;

/** The script travels in a variable, as Windows launchers cut an argument at its first line break. */
export const inventoryCall = {
  args: ['-B', '-c', "import os;exec(os.environ['TWIN_INVENTORY'])"],
  env: { TWIN_INVENTORY: SCRIPT },
};

export interface Distribution {
  name: string;
  version: string;
  requires: string[];
  folder: string;
  installer: string;
  /** The text of `direct_url.json`, or empty. */
  origin: string;
}

export interface Inventory {
  version: string;
  implementation: string;
  prefix: string;
  distributions: Distribution[];
}

/** Of two distributions with one name, the one that an import finds is kept. */
export function parseInventory(output: string): Inventory | null {
  const line = output.split('\n').find((candidate) => candidate.startsWith(MARK));
  if (!line) return null;
  const inventory: Inventory = JSON.parse(line.slice(MARK.length));
  const byName = new Map<string, Distribution>();
  for (const distribution of inventory.distributions) {
    const name = normaliseName(distribution.name);
    if (!byName.has(name)) byName.set(name, { ...distribution, name });
  }
  return { ...inventory, distributions: [...byName.values()].sort((a, b) => (a.name < b.name ? -1 : 1)) };
}
