import type { z } from 'zod';
import { messageOf, TwinError } from '../support/errors.js';
import { printable } from '../support/printable.js';
import { isRecord } from '../support/shapes.js';
import { expandCompact } from './compact.js';
import { CAPSULE_FORMAT, COMPACT_START, capsuleTooLarge, MAX_CAPSULE_BYTES } from './format.js';
import { type Capsule, capsuleSchema } from './schema.js';
import { isVariableName } from './variables.js';

const MAX_DEPTH = 64;
const MAX_SHOWN_ISSUES = 3;
const ASK_AGAIN = 'Ask the reporter for the file exactly as `twin capture` wrote it.';

/** Reads a capsule that anyone may have written. `label` names it in errors. */
export function parseCapsule(input: Uint8Array | string, label = 'the capsule'): Capsule {
  if (Buffer.byteLength(input) > MAX_CAPSULE_BYTES) throw capsuleTooLarge(label);
  const text = withoutFence(new TextDecoder().decode(Buffer.from(input)).trim());
  const data = parseJson(text.startsWith(COMPACT_START) ? expandCompact(text, label) : text, label);
  if (!isRecord(data) || typeof data.twin !== 'number') {
    throw invalid(`${label} is not a twin capsule: it has no "twin" format number`);
  }
  if (data.twin > CAPSULE_FORMAT) {
    throw new TwinError(
      'capsule-newer',
      `${label} is in capsule format ${data.twin}, which is newer than this twin reads (${CAPSULE_FORMAT})`,
      { hint: 'Upgrade twin to read it.' },
    );
  }
  const result = capsuleSchema.safeParse({ ...data, env: withoutUnusableNames(data.env) });
  if (result.success) return result.data;
  throw invalid(`${label} is not a valid capsule: ${describeIssues(result.error.issues)}`);
}

/** A capsule copied out of an issue often brings its code fence along. */
function withoutFence(text: string): string {
  const isFenced = text.startsWith('```') && text.endsWith('```');
  return isFenced ? text.slice(text.indexOf('\n') + 1, text.lastIndexOf('\n')).trim() : text;
}

function parseJson(text: string, label: string): unknown {
  if (text === '') throw invalid(`${label} is empty`);
  if (/^\ufffd{0,2}(.\0|\0.)/s.test(text)) {
    throw invalid(`${label} is saved as UTF-16`, 'Save it as UTF-8, or use the file that twin wrote.');
  }
  if (text.startsWith('<')) {
    throw invalid(
      `${label} is a web page (HTML), such as a login page, and not a capsule`,
      'Use the link to the raw file, or download the file in a browser and pass its path.',
    );
  }
  const { deepest, unclosed } = measureNesting(text);
  if (deepest > MAX_DEPTH) throw invalid(`${label} is nested too deeply to be a capsule`);
  try {
    return JSON.parse(text);
  } catch (error) {
    if (unclosed && text.startsWith('{')) throw invalid(`${label} is not valid JSON: it is cut short`);
    // The parser's own message quotes the text, which may be a private file named by mistake.
    const position = /position (\d+)/.exec(messageOf(error))?.[1];
    const where = position ? ` (line ${text.slice(0, Number(position)).split('\n').length})` : '';
    throw invalid(`${label} is not valid JSON${where}`);
  }
}

function measureNesting(text: string): { deepest: number; unclosed: boolean } {
  let depth = 0;
  let deepest = 0;
  let inString = false;
  for (let index = 0; index < text.length; index++) {
    const character = text[index];
    if (character === '"') inString = !inString;
    else if (inString) index += character === '\\' ? 1 : 0;
    else if (character === '{' || character === '[') deepest = Math.max(deepest, ++depth);
    else if (character === '}' || character === ']') depth--;
  }
  return { deepest, unclosed: depth > 0 };
}

/** Other programs list names such as `ProgramFiles(x86)`. Without a value, nothing is lost by dropping one. */
function withoutUnusableNames(env: unknown): unknown {
  if (!isRecord(env)) return env;
  return Object.fromEntries(
    Object.entries(env).filter(
      ([name, variable]) => isVariableName(name) || !isRecord(variable) || 'value' in variable,
    ),
  );
}

function describeIssues(issues: z.core.$ZodIssue[]): string {
  const shown = issues.slice(0, MAX_SHOWN_ISSUES).map((issue) => {
    const message = issue.code === 'invalid_key' ? issue.issues[0]?.message : issue.message;
    return `${printable(issue.path.join('.').slice(0, 100)).replaceAll('\n', ' ')}: ${message}`;
  });
  const more = issues.length - shown.length;
  return [...shown, ...(more > 0 ? [`and ${more} more`] : [])].join('; ');
}

function invalid(message: string, hint = ASK_AGAIN): TwinError {
  return new TwinError('capsule-invalid', message, { hint });
}
