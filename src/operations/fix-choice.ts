import { resolve } from 'node:path';
import type { Fix } from '../runs/options.js';
import { usageError } from '../support/errors.js';

interface FixChoice {
  patch?: string | Uint8Array | undefined;
  ref?: string | undefined;
  worktree?: string | undefined;
  /** `<name>=<folder or tarball>`. */
  package?: string;
}

/** Refuses anything but exactly one of the choices, by name. */
export function requireOneFix(
  choices: Record<string, unknown>,
  spell: (name: string) => string = String,
): void {
  const given = Object.keys(choices)
    .filter((name) => choices[name] !== undefined)
    .map(spell);
  if (given.length === 1) return;
  const got = given.length === 0 ? 'none' : given.join(' and ');
  throw usageError(
    `verify takes exactly one fix, and got ${got}`,
    `Give one of: ${Object.keys(choices).map(spell).join(', ')}.`,
  );
}

/** The fix of a choice that has passed `requireOneFix`. Paths start from `cwd`. */
export function fixOf(choice: FixChoice, cwd = '.'): Fix {
  if (choice.patch !== undefined) return { kind: 'patch', patch: choice.patch };
  if (choice.ref !== undefined) return { kind: 'ref', ref: choice.ref };
  if (choice.worktree === '')
    throw usageError('the worktree is an empty path', 'Use . for the current clone.');
  if (choice.worktree !== undefined) return { kind: 'worktree', folder: resolve(cwd, choice.worktree) };
  const [, name, path] = /^([^=]+)=(.+)$/s.exec(choice.package ?? '') ?? [];
  if (name && path) return { kind: 'package', name, path: resolve(cwd, path) };
  throw usageError('the package is not <name>=<folder or tarball>', 'Write it like left-pad=../left-pad.');
}
