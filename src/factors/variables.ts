import type { Capsule } from '../capsule/schema.js';
import { withEntry } from '../support/collections.js';
import { listSome } from '../support/list-some.js';
import { capturedEnv } from './captured-env.js';
import { type Clues, type Factor, type Facts, likelihood } from './factor.js';

const MAX_GUESSES = 5;

export const variables: Factor = {
  read: (capsule) => ({ env: capturedEnv(capsule).env }),
  apply({ env }, setup) {
    Object.assign(setup.env, env);
  },
  // Often it matters only that a variable is set.
  guesses: ({ env }, clues) =>
    suspectsIn(clues)
      .slice(0, MAX_GUESSES)
      .map((name) => ({ env: { ...env, [name]: '1' } })),
  usual: ({ env }) => ({ env: withEntry({ LANG: 'C.UTF-8' }, 'TZ', env.TZ) }),

  differences: (good, bad) =>
    Object.keys({ ...good.env, ...bad.env })
      .sort()
      .filter((name) => name !== 'TZ' && good.env[name] !== bad.env[name])
      .map((name) => ({
        category: 'env',
        key: name,
        good: good.env[name] ?? null,
        bad: bad.env[name] ?? null,
        words: { good: assignment(name, good.env[name]), bad: assignment(name, bad.env[name]) },
        undo: ({ env }) => ({ env: withEntry(env, name, good.env[name]) }),
      })),
  facts: (capsule, other) => ({ env: variableFacts(capsule, other) }),

  gaps(clues) {
    const { unknownVariables, output, capsule } = clues;
    const withheld = unknownVariables.filter((name) => capsule.why?.withheld.includes(name));
    const suspects = suspectsIn(clues);
    if (withheld.length + suspects.length === 0) {
      const note = `Known by name only, and so unset here: ${listSome(unknownVariables)}. The project's source mentions none of them.`;
      const suspect = `a variable that a tool or library reads: ${listSome(unknownVariables)}`;
      return [unknownVariables.length > 0 && { likelihood: likelihood.remote, suspect, note }];
    }
    const printed = new Set(output.split(/\W+/));
    return [
      withheld.length > 0 && {
        likelihood: likelihood.shownInOutput,
        suspect: `the secret value of ${listSome(withheld)}`,
        note: `The reporter's search showed that the value of ${listSome(withheld)} causes the failure. It is a secret: supply one like it with --env NAME=value.`,
      },
      suspects.length > 0 && {
        likelihood: suspects.some((name) => printed.has(name)) ? likelihood.shownInOutput : likelihood.likely,
        suspect: `the value of ${listSome(suspects)}`,
        note: `The project mentions ${listSome(suspects)}, which the reporter had set but the capsule knows by name only. Supply a value with --env NAME=value, or ask for a capture with --include-env.`,
      },
    ];
  },
};

function assignment(name: string, value: string | undefined): string {
  return value === undefined ? `${name} unset` : `${name}=${value}`;
}

function suspectsIn({ unknownVariables, mentions, output }: Clues): string[] {
  const printed = new Set(output.split(/\W+/));
  return [
    ...new Set([printed, mentions].flatMap((words) => unknownVariables.filter((name) => words.has(name)))),
  ];
}

function variableFacts(capsule: Capsule, other: Capsule): Facts {
  const otherVariables = new Map(Object.entries(other.env));
  return Object.fromEntries(
    Object.entries(capsule.env).map(([name, { state, value, hash }]) => {
      if (state !== 'set') return [name, state === 'empty' ? '' : null];
      const counterpart = otherVariables.get(name);
      // A value that only one side shows is not known to differ.
      const isHiddenThere = counterpart?.state === 'set' && counterpart.value === undefined;
      if (value !== undefined && !isHiddenThere) return [name, value];
      return [name, hash && counterpart?.hash ? `(set, hash ${hash})` : '(set)'];
    }),
  );
}
