import { groupBy } from '../../support/collections.js';
// Reads which of a Makefile's rules a command leads to. A justfile's recipes are written alike.
import { allWords } from '../../support/shell-words.js';

export const MAKEFILES = ['GNUmakefile', 'makefile', 'Makefile'];

const RULE = /^([^\s:=#][^:=\n]*):(?!:?=)(.*)((?:\n[\t #].*|\n(?=\n))*)/gm;

interface Rule {
  targets: string[];
  needs: string[];
  recipe: string[];
}

export function rulesIn(makefile: string): Rule[] {
  return [...joined(makefile).matchAll(RULE)]
    .map(([, targets = '', needs = '', recipe = '']) => ({
      targets: targets.trim().split(/\s+/),
      needs: needs.split(/\s+/),
      recipe: recipe
        .split('\n')
        .map((line) => line.trim())
        .filter((line) => line !== '' && !line.startsWith('#')),
    }))
    .filter(({ targets }) => !/^\.[A-Z_]+$/.test(targets.join()));
}

/** The recipes of these goals and of what they need, as one script. */
export function recipesOf(makefile: string, goals: string[]): string {
  const ignoresErrors = /^\.IGNORE/m.test(makefile);
  const asShell = (line: string): string =>
    line.replace(/^[@+-]+/, '').replace(/\$\((\w+)[^)]*\)/g, '$1') +
    (ignoresErrors || /^@?-/.test(line) ? ' || true' : '');
  return reached(rulesIn(makefile), goals, ({ needs }) => needs)
    .flatMap(({ recipe }) => recipe.map(asShell))
    .join('\n');
}

/** All the text that a command's words may lead to. Variables stay: which of them matter only make can tell. */
export function reachedText(makefile: string, words: string[]): string {
  const rules = rulesIn(makefile);
  const variables = joined(makefile).replace(RULE, '');
  const textOf = ({ needs, recipe }: Rule): string => [needs.join(' '), ...recipe].join('\n');
  const mentions = (text: string): string[] => allWords(text.replaceAll('=', ' '));
  const goals = words.filter((word) => rules.some(({ targets }) => targets.includes(word)));
  const start = [...(goals.length > 0 ? goals : (rules[0]?.targets ?? [])), ...mentions(variables)];
  return [variables, ...reached(rules, start, (rule) => mentions(textOf(rule))).map(textOf)].join('\n');
}

function reached(rules: Rule[], goals: string[], leadsTo: (rule: Rule) => string[]): Rule[] {
  const byTarget = groupBy(
    rules.flatMap((rule) => rule.targets.map((target) => ({ target, rule }))),
    ({ target }) => target,
  );
  const wanted = new Set(goals.length > 0 ? goals : rules[0]?.targets);
  const found = new Set<Rule>();
  for (const target of wanted) {
    for (const { rule } of byTarget.get(target) ?? []) {
      if (!found.has(rule)) for (const next of leadsTo(rule)) wanted.add(next);
      found.add(rule);
    }
  }
  return [...found];
}

function joined(makefile: string): string {
  return makefile.replaceAll('\r', '').replaceAll('\\\n', ' ');
}
