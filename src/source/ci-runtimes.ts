import { recordOf } from '../support/shapes.js';
import type { Tree } from './tree.js';

const WORKFLOW = /^\.github\/workflows\/[^/]+\.ya?ml$/;
const MAX_WORKFLOWS = 30;

/** The versions that GitHub's workflows give under a key such as `node-version`, in a matrix or a step. */
export async function versionsInWorkflows(tree: Tree, key: RegExp): Promise<string[]> {
  const { parseDocument } = await import('yaml');
  const texts = await Promise.all(
    tree.paths
      .filter((path) => WORKFLOW.test(path))
      .slice(0, MAX_WORKFLOWS)
      .map((path) => tree.read(path)),
  );
  return texts.flatMap((text) => {
    // Without that schema, 3.10 would be read as the number 3.1.
    const document = parseDocument(text ?? '', { schema: 'failsafe' });
    const jobs =
      document.errors.length > 0 ? [] : Object.values(recordOf(recordOf(document.toJS()).jobs)).map(recordOf);
    const tables = jobs.flatMap(({ strategy, steps }) => {
      const matrix = recordOf(recordOf(strategy).matrix);
      return [matrix, ...[matrix.include].flat(), ...[steps].flat().map((step) => recordOf(step).with)];
    });
    const values = tables.flatMap((table) =>
      Object.entries(recordOf(table)).flatMap(([name, value]) => (key.test(name) ? value : [])),
    );
    return values.flatMap((value) => /^v?(\d+(?:\.\d+){0,2})(?:\.x)*$/.exec(String(value))?.[1] ?? []);
  });
}
