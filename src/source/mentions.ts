import { LRUCache } from 'lru-cache';
import { keyOf } from '../support/hash.js';
import { unlessGitRefuses } from './git.js';
import type { Tree } from './tree.js';

const SEARCH_TIMEOUT_MS = 10_000;

const answers = new LRUCache<string, string[]>({ max: 200 });

/** Those of the names that some text file of the tree holds as a whole word. */
export async function namesMentionedIn(tree: Tree, names: string[]): Promise<Set<string>> {
  return new Set(await search(tree, names, ['--only-matching', '-h'], '\n'));
}

/** The text files that hold any of the names as a whole word. */
export async function filesMentioning(tree: Tree, names: string[]): Promise<string[]> {
  const found = await search(tree, names, ['--files-with-matches', '-z'], '\0');
  return found.map((name) => name.slice(tree.id.length + 1));
}

async function search(tree: Tree, names: string[], options: string[], separator: string): Promise<string[]> {
  const input = names.filter((name) => name.trim() !== '' && !name.includes('\n')).join('\n');
  if (input === '') return [];
  const key = keyOf(tree.id, input, options);
  const known = answers.get(key);
  if (known) return known;
  const args = ['grep', '--fixed-strings', '--word-regexp', ...options, '-I', '-f', '-', tree.id];
  const found = await unlessGitRefuses(tree.store.text(args, { input, timeoutMs: SEARCH_TIMEOUT_MS }));
  const answer = found?.split(separator).filter(Boolean) ?? [];
  answers.set(key, answer);
  return answer;
}
