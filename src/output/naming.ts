// Ways to make a runner say more, and change nothing else.
import { baseName } from './path-text.js';
import type { Naming } from './reader.js';

/** A variable reaches the runner through any wrapper. */
export function byVariable(name: string, value: string): Naming {
  return ({ argv, env }) => ({ argv, env: { ...env, [name]: [env[name], value].filter(Boolean).join(' ') } });
}

/** For a command that names the runner itself. */
export function byOption(tool: string, option: string): Naming {
  return ({ argv, env }) => {
    const isWrapped = /^(?:ba|z|da)?sh$|^make$/.test(baseName(argv[0] ?? '')) || argv.includes('--');
    return !isWrapped && namesTool(argv, tool) ? { argv: [...argv, option], env } : null;
  };
}

export function namesTool(words: string[], tool: string): boolean {
  return words.some((word) => baseName(word).replace(/\.[cm]?js$/, '') === tool);
}

export function withoutQuiet(argv: string[]): string[] {
  return argv.filter((word) => word !== '-q' && word !== '--quiet');
}
