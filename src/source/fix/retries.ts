import { without } from '../../support/collections.js';
import { CALLS, calleeOf, callsIn, compactText, nodesIn } from '../../syntax/nodes.js';
import type { Node } from '../../syntax/parse.js';
import type { TestOutline } from '../../verdict/fix-facts.js';
import { readSource } from './languages.js';
import type { SplitFix } from './split.js';

const OPEN_LOOPS = ['while_statement', 'do_statement', 'while_expression', 'loop_expression'];
const COUNTED_LOOPS = ['for_statement', 'for_in_statement', 'enhanced_for_statement', 'for_expression'];
const CATCHES = ['try_statement', 'defer_statement'];
const LEAVES = ['break_statement', 'return_statement', 'break_expression', 'return_expression'];

/** Where the fix's checks start to try again what failed: by a runner's setting, or in a loop. */
export async function findRetry(
  { languages, files }: SplitFix,
  failing: TestOutline[],
): Promise<string | undefined> {
  const called = new Set(failing.flatMap(({ calls }) => calls));
  const retriesOn = async (side: 'before' | 'after'): Promise<string[]> => {
    const found = files
      .filter(({ changesChecks }) => changesChecks)
      .map(async ({ path, [side]: text }) => {
        const settings = languages.flatMap(({ retry }) => text?.match(retry) ?? []);
        const loops = await readSource(languages, { path, text }, (root) =>
          nodesIn(root, [...OPEN_LOOPS, ...COUNTED_LOOPS, ...CALLS])
            .filter((node) => endsOnSuccess(node))
            .filter((loop) => holds(loop, CATCHES) || callsIn(loop).some((name) => called.has(name)))
            .map((loop) => compactText(loop).slice(0, 100)),
        );
        return [...settings, ...loops];
      });
    return (await Promise.all(found)).flat();
  };
  const [before, after] = await Promise.all([retriesOn('before'), retriesOn('after')]);
  // A loop that was there all along may be edited.
  return after.length > before.length ? without(after, before)[0] : without(after, before).find(isSetting);

  function isSetting(text: string): boolean {
    return languages.some(({ retry }) => text.match(retry)?.[0] === text);
  }
}

/** A loop over a table of cases runs them all. One that retries stops at the first good result. */
function endsOnSuccess(node: Node): boolean {
  if (CALLS.includes(node.type)) return /^any$|\.(?:some|any|anyMatch)$/.test(calleeOf(node));
  const header = node.text.slice(0, (node.childForFieldName('body')?.startIndex ?? 0) - node.startIndex);
  return OPEN_LOOPS.includes(node.type) || /&&|\|\|/.test(header) || holds(node, [...LEAVES, ...CATCHES]);
}

function holds(node: Node, types: string[]): boolean {
  return nodesIn(node, types).length > 0;
}
