import { wordShare } from './looks.js';
import { type Span, spansOf } from './span.js';

const RULE = 'private-key';
/** How far from its marker a key's body can reach. */
const MAX_KEY = 14_000;
/** What may stand between two lines of a body: quotes, a log's prefix, or headers such as `DEK-Info`. */
const MAX_GAP = 240;

const ARMOUR =
  /(BEGIN|END) (?:[A-Z\d]{1,12} ){0,3}(?:PRIVATE KEY(?: BLOCK)?|Static key V1)[ -]{0,6}|Private-Lines: \d+/g;
/** How the encodings of RSA, PKCS #8, EC, Ed25519 and OpenSSH keys begin, for a body without its armour. */
const BODY_START =
  /MI(?:I[\w+/]{3}IBA(?:AK[BC]|DANBgkq)|GHAgEAMBMG)|MHcCAQEE|MC4CAQAwBQYDK2V|b3BlbnNzaC1rZXktdjE/g;
const ENCODED_ARMOUR = /LS0tLS1CRUdJTi[A-Za-z\d+/=]{20,14000}/g;
const WEB_KEY_PART = /\b(?:[dkpq]|d[pq]|qi)\\?["']?: ?\\?["']([\w-]{22,8192})/g;
// Escapes come first, so that the `n` of `\n` is never read as part of a line.
const RUNS = /\\+[nrt]|%0[AD]|((?:[A-Za-z\d+/]|\\\/|%2[BF])+(?:=|%3D){0,2})/g;
const LINE_END = /^(?:["'`]|\\|%0|\.\.\.|…| *(?:\r|\n|-----|$))/;

interface Run extends Span {
  text: string;
  endsLine: boolean;
}

/** The bodies of private keys, line by line. Either marker is enough, since output is often cut. */
export function findPrivateKeys(text: string): Span[] {
  const markers = [...text.matchAll(ARMOUR)].map((match) => ({
    start: match.index,
    end: match.index + match[0].length,
    closes: match[1] === 'END',
  }));
  const bodies = markers.flatMap((marker, at) => {
    const from = Math.max(markers[at - 1]?.end ?? 0, marker.start - MAX_KEY);
    const to = Math.min(markers[at + 1]?.start ?? text.length, marker.end + MAX_KEY);
    return marker.closes
      ? body([...runsIn(text, from, marker.start)].reverse(), marker.start, true)
      : body(runsIn(text, marker.end, to), marker.end, false);
  });
  let searchedTo = 0;
  for (const { index } of text.matchAll(BODY_START)) {
    if (index < searchedTo) continue;
    const lines = body(runsIn(text, index, index + MAX_KEY), index, false);
    searchedTo = lines.at(-1)?.end ?? index;
    bodies.push(...lines);
  }
  const isKey = (encoded: string): boolean =>
    Buffer.from(encoded.slice(0, 80), 'base64').includes('PRIVATE KEY');
  const webKeys = text.includes('kty') ? spansOf(text, WEB_KEY_PART, RULE) : [];
  return [...bodies, ...webKeys, ...spansOf(text, ENCODED_ARMOUR, RULE, isKey)];
}

/** A hunk from the middle of a key's file, which shows neither marker. */
export function findKeyFileLines(text: string, file: string): Span[] {
  if (!/(?:\.(?:key|pem|p8|ppk)|\bid_[a-z\d]+)$/.test(file) || / (?:CERTIFICATE|PUBLIC KEY)/.test(text))
    return [];
  return spansOf(text, /^(?: |@@.{1,60}@@ )([A-Za-z\d+/=]{20,})(?=\r?$)/gm, RULE);
}

/** The runs that form one chain from the marker at `origin`. */
function body(runs: Iterable<Run>, origin: number, backwards: boolean): Span[] {
  const lines: Run[] = [];
  let reached = origin;
  for (const run of runs) {
    const gap = backwards ? reached - run.end : run.start - reached;
    if (
      gap > MAX_GAP ||
      (backwards && run.text === 'END' && lines.length > 0) ||
      (!backwards && run.text === 'BEGIN')
    )
      break;
    const isLastLine =
      backwards && lines.length === 0 && gap < 16 && run.endsLine && /\d|=|[a-z][A-Z]/.test(run.text);
    if (!isLastLine && !isBodyLine(run, gap)) continue;
    lines.push(run);
    reached = backwards ? run.start : run.end;
  }
  return lines.map(({ start, end }) => ({ start, end, rule: RULE }));
}

function isBodyLine({ text, endsLine }: Run, gap: number): boolean {
  if (text.length >= 20)
    return /^[A-Za-z\d+/]{64}$|AAAA|=$/.test(text) || wordShare(text) < (endsLine ? 0.9 : 0.7);
  // A body's last line is short. Right below the others, only a plain word is not taken for one.
  if (text.length < 6 || !endsLine) return false;
  return gap < 16
    ? !/^[A-Z]?[a-z]+$/.test(text)
    : text.endsWith('=') || /[a-z][A-Z\d]|[A-Z]{2}[a-z]|[\d+][A-Z]/.test(text);
}

function* runsIn(text: string, from: number, to: number): Generator<Run> {
  for (const { 1: run, index } of text.slice(from, to).matchAll(RUNS)) {
    if (!run) continue;
    const end = from + index + run.length;
    yield {
      start: from + index,
      end,
      rule: RULE,
      text: run,
      endsLine: LINE_END.test(text.slice(end, end + 8)),
    };
  }
}
