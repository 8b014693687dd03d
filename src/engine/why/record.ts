import type { Capsule, EmbeddedFile } from '../../capsule/schema.js';
import type { Reporter } from '../../capture/host-capture.js';
import { wordFile } from '../../factors/private-files.js';
import { isSecretFile } from '../../redaction/file-kinds.js';
import type { Redactor } from '../../redaction/index.js';
import { isText } from '../../support/is-text.js';
import { filesIn, type PrivateFile, type PrivateItem, type Rerun, variablesIn } from './private-item.js';

const MADE_UP = 'made-up-value';
const MARKER = '<redacted:';

/** What a capsule may hold of a cause. */
export interface PublicCause {
  items: PrivateItem[];
  /** Names of those whose content is a secret, or cannot be checked for one. */
  withheld: string[];
  /** They complete "It fails with". */
  words: string[];
  removed: Record<string, number>;
}

/** Redacts each item. A rerun shows whether the failure needs the secret itself, which is then left out. */
export async function publicCause(
  cause: PrivateItem[],
  rerun: Rerun,
  reporter: Reporter,
): Promise<PublicCause> {
  const redactor = reporter.newRedactor();
  const found: PublicCause = { items: [], withheld: [], words: [], removed: {} };
  for (const [at, item] of cause.entries()) {
    const clean = redacted(item, redactor);
    const hadSecret = clean && (textOf(clean).includes(MARKER) || textOf(clean) === MADE_UP);
    if (clean && (!hadSecret || (await rerun(cause.with(at, clean))) === 'fail')) {
      found.items.push(clean);
      found.words.push(wordFor(clean));
    } else {
      found.withheld.push(item.name);
      found.words.push(
        `${item.kind === 'file' ? 'the content' : 'the secret value'} of ${item.name} (not recorded)`,
      );
    }
  }
  return { ...found, removed: redactor.counts() };
}

/** The names of ignored files were only hints, which the search has settled. */
export function withFinding(capsule: Capsule, summary: string, cause?: PublicCause): Capsule {
  const { items = [], withheld = [], removed = {} } = cause ?? {};
  const { redaction, repo } = capsule;
  const variables = variablesIn(items);
  const files = filesIn(items).map(embedded);
  const scrubbed = Object.entries(removed).map(([rule, count]) => [
    rule,
    count + (redaction.scrubbed[rule] ?? 0),
  ]);
  return {
    ...capsule,
    repo: repo && cause ? { ...repo, ignored: undefined } : repo,
    env: {
      ...capsule.env,
      ...Object.fromEntries(variables.map(({ name, value }) => [name, { state: 'set', value }])),
    },
    ...(files.length > 0 && { privateFiles: files }),
    why: { summary, withheld },
    redaction: {
      ...redaction,
      valuesIncluded: [...redaction.valuesIncluded, ...variables.map(({ name }) => name)].sort(),
      scrubbed: { ...redaction.scrubbed, ...Object.fromEntries(scrubbed) },
    },
  };
}

function redacted(item: PrivateItem, redactor: Redactor): PrivateItem | null {
  if (item.kind === 'variable') {
    const value = redactor.variable(item.name, item.value);
    return { ...item, value: /^<redacted:[^>]*>$/.test(value) ? MADE_UP : value };
  }
  const path = item.name.replace(/^~\//, '');
  const isReadable = isText(item.content) && !isSecretFile(path);
  if (!isReadable && item.content.length > 0) return null;
  return { ...item, content: Buffer.from(redactor.text(item.content.toString(), path)) };
}

function textOf(item: PrivateItem): string {
  return item.kind === 'variable' ? item.value : item.content.toString();
}

function wordFor(item: PrivateItem): string {
  if (item.kind === 'file') return wordFile(embedded(item));
  return item.value === MADE_UP
    ? `${item.name} set (a made-up value fails too)`
    : `${item.name}=${item.value.slice(0, 200)}`;
}

function embedded({ name, content, executable }: PrivateFile): EmbeddedFile {
  const text = content.toString();
  return {
    ...{ path: name, encoding: 'utf8', content: text },
    ...(executable && { executable }),
    ...(text.includes(MARKER) && { redacted: true }),
  };
}
