import { posix } from 'node:path';
import { messageOf, TwinError } from '../../../support/errors.js';
import type { ProjectFiles } from '../../ecosystem.js';
import { normaliseName, parseRequirement, type Requirement } from '../requirement.js';
import { parseLine } from './requirements-file.js';
import { itemsOf, tableAt, textsOf } from './toml.js';

export const CONDA_FILES = ['environment.yml', 'environment.yaml'];

export interface CondaPackage {
  name: string;
  /** As the file writes it. */
  spec: string;
  /** Null where pip has no way to say it. */
  requirement: Requirement | null;
}

/** The packages of a conda environment file, pip's too, under the names that they have there. */
export async function readCondaFile(files: ProjectFiles, path: string): Promise<Requirement[]> {
  const fromPip = (await dependenciesIn(files, path)).flatMap((item) => textsOf(tableAt(item).pip));
  return [
    ...(await readCondaPackages(files, path)).flatMap(({ requirement }) => requirement ?? []),
    ...fromPip.flatMap((line) => parseLine(line.replace(/^-e /, ''), posix.dirname(path)) ?? []),
  ];
}

/** Those that conda itself installs, less the interpreter. */
export async function readCondaPackages(files: ProjectFiles, path: string): Promise<CondaPackage[]> {
  return textsOf(await dependenciesIn(files, path))
    .map(parseCondaSpec)
    .filter(({ name }) => name !== 'python');
}

async function dependenciesIn(files: ProjectFiles, path: string): Promise<unknown[]> {
  const text = await files.read(path);
  if (text === null) return [];
  const { parseDocument } = await import('yaml');
  try {
    return itemsOf(tableAt(parseDocument(text, { prettyErrors: false }).toJS()).dependencies);
  } catch (cause) {
    throw new TwinError('invalid-manifest', `${path} is not valid YAML: ${messageOf(cause)}`, {
      hint: 'Correct the file.',
      cause,
    });
  }
}

/** In conda, `numpy=1.26=py312_0` means any 1.26 release, in that build. */
function parseCondaSpec(spec: string): CondaPackage {
  const bare = spec.slice(spec.lastIndexOf(':') + 1);
  const range = bare.replace(/^([\w.-]+) ?[= ] ?(\d+(?:\.\w+)*).*/, '$1==$2.*');
  return {
    name: normaliseName(/^[\w.-]*/.exec(bare)?.[0] ?? ''),
    spec,
    requirement: bare.includes('|') ? null : parseRequirement(range),
  };
}
