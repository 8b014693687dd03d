import { readProcFile } from '../support/processes.js';
import { type Factor, singleValue } from './factor.js';

/** Past this a limit stops no test, and a machine may not be allowed as many. */
const HIGH = 16_384;
const UNLIMITED = 2 ** 30;

export const openFiles: Factor = {
  ...singleValue('openFiles', {
    read: ({ os }) => os.openFiles && (os.openFiles.soft < HIGH ? os.openFiles : null),
    show: (limit) => limit && String(limit.soft),
    word: (limit) => (limit ? `a limit of ${limit.soft} open files` : 'a high limit on open files'),
  }),
  async probe({ platform, ask }) {
    if (platform === 'win32') return {};
    if (platform === 'linux') return { os: { openFiles: callersFileLimit() } };
    const [soft = '', hard = ''] = (await ask(['/bin/sh', '-c', 'ulimit -Sn; ulimit -Hn'])).split('\n');
    return { os: { openFiles: { soft: Number(soft) || UNLIMITED, hard: Number(hard) || UNLIMITED } } };
  },
  apply({ openFiles: limit }, setup) {
    if (!limit) return;
    // Node and Java raise their own limit as far as the hard one.
    const hard = limit.hard < HIGH ? `; ulimit -Hn ${limit.hard}` : '';
    setup.enter.push(`{ ulimit -Sn ${limit.soft}${hard}; } 2>/dev/null`);
    setup.checks.push({
      key: 'openFiles',
      test: `[ "$(ulimit -Sn)" = ${limit.soft} ]`,
      note: `The reporter could open ${limit.soft} files at once. The machine allows fewer.`,
    });
  },
  guesses(own, { output }) {
    const isShown = own.openFiles === undefined && /EMFILE|too many open files/i.test(output);
    return isShown ? [1024, 256].map((limit) => ({ openFiles: { soft: limit, hard: limit } })) : [];
  },
  usual: (own) => ({ openFiles: own.openFiles && null }),
};

/** On Linux. Node raises its own soft limit as it starts, so the user's is that of the process that started it. */
export function callersFileLimit(): { soft: number; hard: number } {
  const [own, parent] = [fileLimitOf('self'), fileLimitOf(process.ppid)];
  return parent.hard === own.hard && parent.soft < own.soft ? parent : own;
}

export function fileLimitOf(pid: number | 'self'): { soft: number; hard: number } {
  const [, soft, hard] = /^Max open files +(\d+) +(\d+)/m.exec(readProcFile(`/proc/${pid}/limits`)) ?? [];
  return { soft: Number(soft) || UNLIMITED, hard: Number(hard) || UNLIMITED };
}
