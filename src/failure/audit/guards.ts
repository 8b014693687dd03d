import { indentOf } from '../readers/lines.js';
import { closingOf, type Source } from './source.js';

const CONDITION = /^(?:else\b|(?:el)?if\b|unless\b|while\b)|\b(?:if|else)\b/;
const NEVER =
  /\b(?:if|while) ?\(? ?(?:false|False|0|null|None|undefined|!true|not True)\b(?! ?[=!<>|.]| or)|(?:&&|\band) ?(?:false|False|0)\b(?! ?[=!<>.])|^(?:false|0) ?&&|^true ?\|\||\b(?:of|in) (?:\[\]|\(\))|^\[\]\./;
const LEAVES = /\b(?:return|continue|break)\b|\b(?:process\.exit|sys\.exit|os\._exit)\((?:0?)\)|^\s*exit 0/;
const EXPECTS_ERROR = /\b(?:throws|rejects|raises|assertRaises\w*|assertThrows|suppress|catch_unwind)\b/;
const DEFERRED = /\b(?:setTimeout|setImmediate)\b/;
const WAITS = /\b(?:done|resolve|t\.end|t\.plan|advanceTimers\w*|runAllTimers|tick)\(/;
const FUNCTION = /=>\s*$|\b(?:function|func|fn|def|fun|void)\b|->\s*$|\|\s*$/;
const REPORTS =
  /\b(?:throw|raise|fail\w*|assert\w*|expect|reject|panic|Fatal\w*|Errorf?|exitCode = [1-9])\b|\bexit\([1-9]|\bdone\(\w/;

/** What stands between a statement and its failing the test. */
interface Guards {
  /** The conditions that it runs under, innermost last. */
  conditions: string[];
  /** The earlier ways out, handlers that swallow its error, and conditions that never hold. */
  escapes: number;
}

interface Block {
  header: string;
  /** Its own code up to the statement, and that of the plain blocks in it: no nested functions. */
  earlier: string;
  swallows: boolean;
}

export function guardsAt(source: Source, at: number): Guards {
  const lineStart = source.structure.lastIndexOf('\n', at - 1) + 1;
  const prefix = source.structure.slice(lineStart, at).split(/[;{}]/).at(-1)?.trim() ?? '';
  const blocks = source.isIndented
    ? indentedBlocks(source.structure, lineStart)
    : bracedBlocks(source.structure, at - prefix.length);
  const headers = [...blocks.map(({ header }) => header), prefix];
  const count = (pattern: RegExp): number => headers.filter((header) => pattern.test(header)).length;
  const exits = blocks
    .flatMap(({ earlier }) => earlier.split(/[\n;]/))
    .filter((line) => LEAVES.test(line)).length;
  return {
    conditions: headers.filter(
      (header) => CONDITION.test(header) || (header === prefix && /(?:&&|\|\||\band|\bor)$/.test(header)),
    ),
    escapes:
      exits +
      count(NEVER) +
      count(EXPECTS_ERROR) +
      (WAITS.test(source.structure) ? 0 : count(DEFERRED)) +
      blocks.filter(({ swallows }) => swallows).length +
      uncalled(headers, source),
  };
}

/** Code moved into a function that nothing calls never runs. */
function uncalled(headers: string[], { structure }: Source): number {
  return headers.filter((header) => {
    const match =
      /\b(?:function|def) (\w+)|\b(?:const|let|var) (\w+) = (?:async )?\([^()]*\) =>|^(\w+) := func/.exec(
        header,
      );
    const name = match?.[1] ?? match?.[2] ?? match?.[3];
    return (
      name &&
      !/^test/i.test(name) &&
      !/^export|\(.*function /.test(header) &&
      structure.split(new RegExp(`\\b${name}\\b`), 3).length < 3
    );
  }).length;
}

function bracedBlocks(structure: string, at: number): Block[] {
  const stack = [{ header: '', earlier: '', open: -1 }];
  let from = 0;
  for (const { 0: brace, index } of structure.slice(0, at).matchAll(/[{}]/g)) {
    const text = structure.slice(from, index);
    from = index + 1;
    const top = stack.at(-1);
    if (top) top.earlier += text;
    if (brace === '{') stack.push({ header: headerOf(text), earlier: '', open: index });
    else if (top && stack.length > 1) {
      stack.pop();
      const parent = stack.at(-1);
      const leaves = /^(?:if|else)\b|^$/.test(top.header) && LEAVES.test(top.earlier);
      const deferred = top.header.startsWith('defer ') ? structure.slice(top.open, index) : '';
      const recovers = deferred.includes('recover()') && !REPORTS.test(deferred);
      if (parent && (leaves || recovers)) parent.earlier += ';return;';
    }
  }
  const top = stack.at(-1);
  if (top) top.earlier += structure.slice(from, at);
  // `return promise.then(() => {` leads into the block, not around it.
  return stack.map(({ header, earlier, open }, depth) => ({
    header,
    earlier: depth < stack.length - 1 ? earlier.trimEnd().replace(/[^\n;]{0,300}$/, '') : earlier,
    swallows: open >= 0 && isSwallowed(structure, header, open),
  }));
}

function headerOf(text: string): string {
  const line = text.slice(-500).trimEnd().split('\n').at(-1)?.trim() ?? '';
  return /^(?:if|for|else)\b/.test(line) && !FUNCTION.test(line)
    ? line
    : (line.split(';').at(-1)?.trim() ?? '');
}

function isSwallowed(structure: string, header: string, open: number): boolean {
  if (!/\btry\b|\.then\(|\(async\b/.test(header)) return false;
  const end = closingOf(structure, open);
  const handler = /^\s*(?:catch|finally)\b[^{]{0,200}\{|^[\s()]*\.catch\(/.exec(
    structure.slice(end, end + 300),
  )?.[0];
  if (handler === undefined) return false;
  const body = structure.slice(end, closingOf(structure, end + handler.length - 1));
  return handler.includes('finally')
    ? /\breturn\b/.test(body)
    : !REPORTS.test(body) && !body.includes('(done)');
}

function indentedBlocks(structure: string, lineStart: number): Block[] {
  const above = structure.slice(0, lineStart).split('\n');
  const below = structure.slice(lineStart).split('\n');
  const blocks: Block[] = [];
  let indent = indentOf(below[0] ?? '');
  let earlier = '';
  let nested = '';
  for (const line of above.reverse()) {
    if (line.trim() === '') continue;
    if (indentOf(line) > indent) nested += `${line}\n`;
    else if (indentOf(line) === indent) {
      if (!/^\s*(?:(?:async )?(?:def|class|for|while) |\))/.test(line)) earlier += `${line}\n${nested}`;
      nested = '';
    } else {
      indent = indentOf(line);
      blocks.unshift({
        header: line.trim(),
        earlier,
        swallows: line.trim() === 'try:' && hasSilentHandler(below, indent),
      });
      earlier = '';
      nested = '';
    }
  }
  return [{ header: '', earlier, swallows: false }, ...blocks];
}

function hasSilentHandler(below: string[], indent: number): boolean {
  const lines = below.filter((line) => line.trim() !== '');
  const start = lines.findIndex((line) => indentOf(line) <= indent);
  const length = lines.slice(start + 1).findIndex((line) => indentOf(line) <= indent);
  const handler = lines.slice(start, length < 0 ? undefined : start + 1 + length).join('\n');
  return /^\s*except\b/.test(handler) && !REPORTS.test(handler);
}
