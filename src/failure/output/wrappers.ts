import { anyOf } from '../../output/lines.js';
import { outputs } from '../readers/index.js';

/** What package managers, make and runtimes say around a command. It varies with their versions. */
const WRAPPER_LINE = anyOf([
  ...outputs.flatMap(({ wrapperLines = [] }) => wrapperLines),
  /^g?make(?:\[\d+\])?: (?:\*\*\* (?:\[.*\] Error \d|Waiting)|Entering|Leaving)/,
  /^[\u2800-\u28ff]$/,
]);

const SCRIPT_BANNER = anyOf(outputs.flatMap(({ scripts }) => scripts?.banner ?? []));
export const SCRIPT_LINE = anyOf(outputs.flatMap(({ scripts }) => scripts?.line ?? []));

export function isWrapperLine(lines: string[], index: number): boolean {
  return (
    WRAPPER_LINE.test(lines[index] ?? '') ||
    isAnnouncement(lines, index) ||
    (isAnnouncement(lines, index + 1) && SCRIPT_BANNER.test(lines[index] ?? ''))
  );
}

/** The commands of the package scripts that ran. */
export function announcedScripts(lines: string[]): string[] {
  return lines.flatMap((line, index) =>
    isAnnouncement(lines, index) ? (SCRIPT_LINE.exec(line)?.slice(1).find(Boolean) ?? []) : [],
  );
}

function isAnnouncement(lines: string[], index: number): boolean {
  const [line = '', previous = '', earlier = ''] = [lines[index], lines[index - 1], lines[index - 2]];
  if (!SCRIPT_LINE.test(line)) return false;
  if (line.startsWith('$')) return index === 0 || WRAPPER_LINE.test(previous) || previous.startsWith('$ ');
  return SCRIPT_BANNER.test(previous) && (earlier === '' || previous.includes('@'));
}
