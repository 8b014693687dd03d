import { posix } from 'node:path';
import { messageOf, TwinError } from '../../../support/errors.js';
import type { ProjectFiles } from '../../ecosystem.js';
import { parseRequirement, type Requirement } from '../requirement.js';
import { parseLine } from './requirements-file.js';
import { itemsOf, tableAt, textsOf } from './toml.js';

export const CONDA_FILES = ['environment.yml', 'environment.yaml'];

/** The packages of a conda environment file, under the names that they have there. */
export async function readCondaFile(files: ProjectFiles, path: string): Promise<Requirement[]> {
  const dependencies = itemsOf(tableAt(await parseYaml((await files.read(path)) ?? '', path)).dependencies);
  const fromPip = dependencies.flatMap((item) => textsOf(tableAt(item).pip));
  return [
    ...textsOf(dependencies).flatMap((spec) => parseCondaSpec(spec) ?? []),
    ...fromPip.flatMap((line) => parseLine(line.replace(/^-e /, ''), posix.dirname(path)) ?? []),
  ].filter(({ name }) => name !== 'python');
}

async function parseYaml(text: string, path: string): Promise<unknown> {
  const { parseDocument } = await import('yaml');
  try {
    return parseDocument(text, { prettyErrors: false }).toJS();
  } catch (cause) {
    throw new TwinError('invalid-manifest', `${path} is not valid YAML: ${messageOf(cause)}`, {
      hint: 'Correct the file.',
      cause,
    });
  }
}

/** In conda, `numpy=1.26=py312_0` means any 1.26 release, in that build. */
function parseCondaSpec(spec: string): Requirement | null {
  const bare = spec.slice(spec.lastIndexOf(':') + 1);
  return parseRequirement(bare.replace(/^([\w.-]+) ?[= ] ?(\d+(?:\.\w+)*).*/, '$1==$2.*'));
}
