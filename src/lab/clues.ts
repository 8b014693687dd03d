import { posix } from 'node:path';
import type { Capsule } from '../capsule/schema.js';
import { nameOnlyVariables } from '../ecosystems/variables.js';
import type { Clues } from '../factors/factor.js';
import { namesMentionedIn } from '../source/mentions.js';
import type { Tree } from '../source/tree.js';
import type { Attempt } from '../verdict/attempts.js';
import { LFS_ATTRIBUTE } from './fidelity/gaps.js';
import type { Lab } from './lab.js';

const MAX_NAMES = 300;

/** What the capsule, the source and these runs say about why a failure might or might not show. */
export async function cluesFor(
  { options }: Pick<Lab, 'options'>,
  capsule: Capsule,
  tree?: Tree,
  attempts: Attempt[] = [],
): Promise<Clues> {
  const paths = tree?.paths ?? [];
  const unknownVariables = nameOnlyVariables(capsule.env).filter((name) => options.env?.[name] === undefined);
  const hasAttributes = paths.some((path) => posix.basename(path) === '.gitattributes');
  const words = [...unknownVariables.slice(0, MAX_NAMES), ...(hasAttributes ? [LFS_ATTRIBUTE] : [])];
  const { argv, failure } = capsule.command;
  const printed = attempts.flatMap(({ reading }) => reading.failures.flatMap(({ detail }) => detail));
  return {
    ...{ capsule, paths, unknownVariables },
    output: [...argv, failure?.outputTail, ...printed].join('\n'),
    mentions: tree ? await namesMentionedIn(tree, words) : new Set(),
  };
}
