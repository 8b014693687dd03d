import { LRUCache } from 'lru-cache';
import { keyOf } from '../support/hash.js';
import { unlessGitRefuses } from './git.js';
import type { Tree } from './tree.js';

const SEARCH_TIMEOUT_MS = 10_000;

const answers = new LRUCache<string, Set<string>>({ max: 50 });

/** Those of the names that some text file of the tree holds as a whole word. */
export async function namesMentionedIn(tree: Tree, names: string[]): Promise<Set<string>> {
  if (names.length === 0) return new Set();
  const key = keyOf(tree.id, names);
  const known = answers.get(key);
  if (known) return known;
  const args = [
    'grep',
    '--fixed-strings',
    '--word-regexp',
    '--only-matching',
    '-h',
    '-I',
    '-f',
    '-',
    tree.id,
  ];
  const found = await unlessGitRefuses(
    tree.store.text(args, { input: names.join('\n'), timeoutMs: SEARCH_TIMEOUT_MS }),
  );
  const answer = new Set(found?.split('\n'));
  answers.set(key, answer);
  return answer;
}
