import { splitSpec } from '../manifest.js';
import { collectVersions, type Lockfile } from './lockfile.js';

export interface YarnEntry {
  /** The `name@range` requests that it answers. */
  descriptors: string[];
  /** The package's own name, also behind an alias. */
  name: string;
  version: string;
  /** Yarn 2 and later: such as `name@npm:1.0.0` or `name@workspace:.`. */
  resolution: string;
  dependencies: Record<string, string>;
  /** Yarn 2 and later: the platforms that it is for. */
  conditions?: string;
}

export function parseYarnLockfile(text: string): Lockfile {
  const entries = yarnEntries(text);
  const descriptors = new Set(
    entries.flatMap((entry) => entry.descriptors.map((each) => each.split('::')[0])),
  );
  const format = Number(/^__metadata:\n {2}version: (\d+)/m.exec(text)?.[1] ?? 0);
  return {
    versions: collectVersions(
      entries.filter(({ resolution }) => !/@(?:workspace|link|portal):/.test(resolution)),
    ),
    covers: (_folder, name, spec) =>
      descriptors.has(`${name}@${spec}`) || descriptors.has(`${name}@npm:${spec}`),
    writtenBy: format === 0 ? '1' : format <= 4 ? '2' : format <= 6 ? '3' : '4',
  };
}

/** Reads Yarn 1's own syntax and the later YAML alike: both put one field on a line. */
export function yarnEntries(text: string): YarnEntry[] {
  const entries: YarnEntry[] = [];
  let group = '';
  for (const line of text.split('\n')) {
    const entry = entries.at(-1);
    if (/^[^\s#]/.test(line)) {
      const descriptors = line
        .replace(/^\? |:\s*$/g, '')
        .replaceAll('"', '')
        .split(', ');
      // YAML writes a key of over 1,024 characters as `? key`, and its first field as `: field`.
      if (line.startsWith(':')) readField(entry, line.slice(1).trim());
      else
        entries.push({
          descriptors,
          name: realName(descriptors[0] ?? ''),
          version: '',
          resolution: '',
          dependencies: {},
        });
    } else if (line.startsWith('    ')) {
      const [name, spec] = splitField(line.trim());
      if (entry && group === 'dependencies') entry.dependencies[name] = spec;
    } else group = readField(entry, line.trim());
  }
  return entries.filter(({ name }) => name !== '__metadata');
}

function readField(entry: YarnEntry | undefined, line: string): string {
  const [key, value] = splitField(line);
  if (entry && (key === 'version' || key === 'resolution' || key === 'conditions')) entry[key] = value;
  if (entry && key === 'resolution') entry.name = splitSpec(value).name;
  return key;
}

function splitField(line: string): [string, string] {
  const [, key = '', value = ''] = /^"?([^\s":]*)"?:? ?(.*)$/.exec(line) ?? [];
  return [key, value.replace(/^"|"$/g, '')];
}

function realName(descriptor: string): string {
  const { name, range } = splitSpec(descriptor);
  const alias = range?.startsWith('npm:') ? splitSpec(range.slice(4)) : null;
  return alias?.range ? alias.name : name;
}
