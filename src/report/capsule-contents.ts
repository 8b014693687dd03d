import { isUtf8 } from 'node:buffer';
import type { Capsule, EmbeddedFile } from '../capsule/schema.js';
import { indented, oneLine, section } from './text.js';

/** The long parts of a capsule, which its summary only counts, as text that a person can read. */
export function formatCapsuleContents(capsule: Capsule): string {
  const { command, repo, resolved, bundle = [], files = [], privateFiles = [] } = capsule;
  const packages = Object.values(resolved).flatMap((found) =>
    Object.entries(found ?? {}).map(([name, versions]) => `${name} ${[versions].flat().join(', ')}`),
  );
  const parts: [heading: string, text: string | undefined][] = [
    ['Installed packages', packages.join('\n')],
    ['Output, last lines', command.failure?.outputTail],
    [
      'Output, excerpt',
      command.failure?.excerpt === command.failure?.outputTail ? '' : command.failure?.excerpt,
    ],
    ["The project's path, without its words", command.pathPattern],
    ['Hashes of file names, as the disk lists them', capsule.os.listingOrder],
    ['Piped input', command.input?.text ?? ''],
    ['Diff', repo?.diff],
    ['Diff of files that are not UTF-8', repo?.latin1Diff],
    ...[...bundle, ...files, ...privateFiles].map((file): [string, string] => [
      `File ${oneLine(file.path)}`,
      textOf(file),
    ]),
  ];
  return parts
    .map(([heading, text]) => section(heading, indented(text ?? '', '  ')))
    .filter(Boolean)
    .join('\n\n');
}

/** Of a binary file, the runs of text in it, as `strings` shows them. */
function textOf({ content, encoding }: EmbeddedFile): string {
  const bytes = Buffer.from(content, encoding);
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return bytes.toString('utf16le', 2);
  if (!bytes.includes(0)) return bytes.toString(isUtf8(bytes) ? 'utf8' : 'latin1');
  const runs = bytes.toString('latin1').match(/[ -~]{6,}/g) ?? [];
  return ['(binary, and not checked for secrets; its runs of text follow)', ...runs].join('\n');
}
