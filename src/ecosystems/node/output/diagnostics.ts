import { anyOf, blockAfter, matchesIn } from '../../../output/lines.js';
import { diagnostic, type Finding, type Reader } from '../../../output/reader.js';

const TSC = /^(?:(\S.{0,300}?)(?:\((\d+),\d+\): |:(\d+):\d+ - ))?error (TS\d+: .*)$/;
const ESLINT = /^ +(\d+):\d+ +(error|warning) +(\S.*)$/;
const TOO_MANY_WARNINGS = /^ESLint found too many warnings/;

export const tsc: Reader = {
  opens: /^(?:\S.{0,300}?[:-] )?error TS\d/,
  read: (lines) => ({
    failures: matchesIn(lines, TSC).map(
      ({ match: [, file = '', plainLine, prettyLine, message = ''], index }) => {
        const chain = blockAfter(lines, index, (line) => !line.startsWith('  '));
        return diagnostic(file, plainLine ?? prettyLine, [message, ...chain]);
      },
    ),
  }),
};

export const eslint: Reader = {
  opens: /^ +\d+:\d+ +error /,
  reports: anyOf([ESLINT, TOO_MANY_WARNINGS]),
  read(lines) {
    const warningsCount = lines.some((line) => TOO_MANY_WARNINGS.test(line));
    const failures: Finding[] = [];
    let file = '';
    for (const line of lines) {
      const [, number, level, message] = ESLINT.exec(line) ?? [];
      if (/^\S/.test(line)) file = line;
      if (message && (level === 'error' || warningsCount))
        failures.push(diagnostic(file, number, [message.replace(/ {2,}/g, ' ')]));
    }
    return { failures };
  },
};
