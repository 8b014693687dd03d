import { recordOf } from '../../support/shapes.js';

/** A rule or a script. It runs when a word of something that runs is one of its names. */
interface Recipe {
  names: string[];
  text: string;
}

const RULE = /^([\w.][\w ./-]*):(?!:?=)(.*(?:\n(?:\t.*|#.*|))*)/gm;

/** A Makefile or a package.json without the recipes that these words of a command cannot lead to. */
export function reachedPart(fileName: string, text: string, words: string[]): string {
  if (fileName === 'package.json') return follow(scriptsIn(text), words.join(' '));
  if (!/makefile$/i.test(fileName)) return text;
  const joined = text.replaceAll('\r', '').replaceAll('\\\n', ' ');
  const rules = [...joined.matchAll(RULE)]
    .map(([, targets = '', body = '']) => ({ names: targets.trim().split(/ +/), text: body }))
    .filter(({ names }) => !/^\.[A-Z_]+$/.test(names.join()));
  const hasGoal = words.some((word) => rules.some(({ names }) => names.includes(word)));
  const goals = hasGoal ? words : (rules[0]?.names ?? []);
  // Variables and pattern rules stay: which of them matter only make can tell.
  return follow(rules, `${goals.join(' ')}\n${joined.replace(RULE, '')}`);
}

function scriptsIn(manifest: string): Recipe[] {
  try {
    return Object.entries(recordOf(recordOf(JSON.parse(manifest)).scripts)).map(([name, script]) => ({
      names: [name, name.replace(/^(?:pre|post)/, ''), name.replace(/:.*/, ':*')],
      text: String(script),
    }));
  } catch {
    return [];
  }
}

function follow(recipes: Recipe[], start: string): string {
  const byName = new Map<string, Recipe[]>();
  for (const recipe of recipes) {
    for (const name of recipe.names) byName.set(name, [...(byName.get(name) ?? []), recipe]);
  }
  const reached = new Set([start]);
  for (const text of reached) {
    for (const word of text.replaceAll('npm:', '').split(/[\s"'()=;&|]+/)) {
      for (const recipe of byName.get(word) ?? []) reached.add(recipe.text);
    }
  }
  return [...reached].join('\n');
}
