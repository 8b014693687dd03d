import { indentOf } from '../../../output/lines.js';

export const POINT = /^ *(not )?ok \d+(?: -)?(?: (.*?))??(?: # (skip|todo|expected failure|time=).*)?$/i;
export const SUBTEST = /^ *# Subtest: (.+)$/;

/** A parent's point follows the plan of its subtests, and any comments on them, such as `# time=20ms`. */
export function followsInnerPlan(lines: string[], index: number): boolean {
  const indent = indentOf(lines[index] ?? '');
  let at = index - 1;
  while (/^ +#/.test(lines[at] ?? '') && indentOf(lines[at] ?? '') > indent) at--;
  const line = lines[at] ?? '';
  return indentOf(line) > indent && /^ +1\.\.\d/.test(line);
}

/** The top-level fields of a point's YAML block, each as lines of text. */
export function yamlFields(block: string[], unquote = true): Map<string, string[]> {
  const fields = new Map<string, string[]>();
  const indent = indentOf(block[1] ?? '');
  let value: string[] = [];
  for (const line of block.slice(1)) {
    const [, key, text = ''] = (indentOf(line) === indent && /^ *(\w+): *(.*)$/.exec(line)) || [];
    if (key) {
      const isQuoted = unquote && /^(['"`]).*\1$/.test(text);
      value = /^[|>]?[-+]?$/.test(text)
        ? []
        : [isQuoted ? text.slice(1, -1).replace(/\\([\\'])/g, '$1') : text];
      fields.set(key, value);
    } else if (line !== '' && indentOf(line) !== indent) value.push(line.trim());
  }
  return fields;
}
