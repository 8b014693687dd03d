import { posix } from 'node:path';
import type { ProjectFiles } from '../../ecosystem.js';
import { anyVersionOf, parseExtras, parseRequirement, type Requirement, withMarker } from '../requirement.js';
import { ARCHIVE, located, repositoryPath } from './locations.js';

interface RequirementsFile {
  requirements: Requirement[];
  constraints: Requirement[];
  indexes: string[];
  /** URLs, or folders of the repository. */
  findLinks: string[];
}

const FILE_NAME = /^(?:(?:tests?\/)?[\w.-]*requirements[\w.-]*|(?:requirements|reqs)\/[\w.-]+)\.txt$/i;
const OPTION = /^(-[rceif]|--[a-z-]+)[ =]*(.*)$/;

/** The files in a project's folder that someone might pass to `pip install -r`. */
export function requirementsFilesIn(paths: readonly string[], folder: string): string[] {
  const prefix = folder === '.' ? '' : `${folder}/`;
  return paths.filter(
    (path) =>
      path.endsWith('.txt') &&
      path.startsWith(prefix) &&
      FILE_NAME.test(path.slice(prefix.length)) &&
      !/constraints[^/]*$/.test(path),
  );
}

/** Reads a file and those it includes. As for pip, packages' paths start from `folder`, where it is run. */
export async function readRequirementsFile(
  files: Pick<ProjectFiles, 'read'>,
  path: string,
  folder: string,
): Promise<RequirementsFile> {
  const found: RequirementsFile = { requirements: [], constraints: [], indexes: [], findLinks: [] };
  const seen = new Set<string>();
  const include = async (file: string | undefined, kind: 'requirements' | 'constraints'): Promise<void> => {
    if (!file || seen.has(`${kind} ${file}`)) return;
    seen.add(`${kind} ${file}`);
    for (const line of logicalLines((await files.read(file)) ?? '')) {
      const [, option, quoted = ''] = OPTION.exec(line) ?? [];
      const value = quoted.replace(/^(["'])(.*)\1$/, '$2');
      const beside = repositoryPath(posix.dirname(file), value);
      if (option === '-r' || option === '--requirement') await include(beside, 'requirements');
      else if (option === '-c' || option === '--constraint') await include(beside, 'constraints');
      else if (option === '-i' || option?.endsWith('index-url')) found.indexes.push(value);
      else if (option === '-f' || option === '--find-links') found.findLinks.push(beside ?? value);
      else if (!option || option === '-e' || option === '--editable') {
        const requirement = parseLine(option ? value : line, folder);
        if (requirement) found[kind].push(requirement);
      }
    }
  };
  await include(path, 'requirements');
  return found;
}

function logicalLines(text: string): string[] {
  // PowerShell writes `pip freeze >` as UTF-16, which pip reads.
  return text
    .replace(/[\0\ufffd]/g, '')
    .split(/\r\n?|\n/)
    .map((line) => (line.trimStart().startsWith('#') ? '' : line))
    .join('\n')
    .replaceAll('\\\n', '')
    .split('\n')
    .map((line) => line.replace(/\s+/g, ' ').replace(/ #.*/, '').trim())
    .filter(Boolean);
}

export function parseLine(line: string, folder: string): Requirement | null {
  const [text = ''] = line.split(' --');
  const hashes = [...line.matchAll(/ --hash[= ](\w+:\w+)/g)].flatMap(([, hash]) => hash ?? []);
  const [target = '', marker] = text.split(/ ;|; /).map((part) => part.trim());
  const isLocation =
    /^(?:\.|[\w+]+:|[\w.-]+[/\\])/.test(target) || (ARCHIVE.test(target) && !target.includes('@'));
  const requirement = isLocation ? parseLocation(target) : parseRequirement(text);
  if (!requirement) return null;
  const placed = located(withMarker(requirement, isLocation ? marker : undefined), folder);
  if (!placed.name && !placed.path) return null;
  return hashes.length > 0 ? { ...placed, hashes } : placed;
}

function parseLocation(target: string): Requirement {
  const [, extras = ''] = /\[([\w., -]*)\]$/.exec(target) ?? [];
  const url = target.replace(/\[[\w., -]*\]$/, '');
  const fileName = posix.basename(url.replace(/#.*/, ''));
  const [, name = ''] =
    /[#&]egg=([\w.-]+)/.exec(url) ??
    /^([\w.-]+?)-\d/.exec(ARCHIVE.test(fileName) ? fileName : '') ??
    /^([\w.-]+?)(?:\.git)?(?:@|$)/.exec(url.startsWith('git+') ? fileName : '') ??
    [];
  return {
    ...(parseRequirement(name) ?? anyVersionOf('')),
    extras: parseExtras(extras),
    url: url.replace(/#egg=[^&]*&/, '#').replace(/[#&]egg=[^&]*/, ''),
  };
}
