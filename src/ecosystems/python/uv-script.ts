import { shellCommand } from '../../support/shell.js';
import type { Step } from '../ecosystem.js';
import { indexOptions } from './index-options.js';
import { places } from './places.js';

/** Shell text that installs with twin's own uv. */
export function uvInstall(indexes: string[], args: string[], python: string = places.python): string {
  const options = ['--no-config', `--python=${python}`, '--index-strategy=unsafe-best-match'];
  return shellCommand([places.uv, 'pip', 'install', ...options, ...indexOptions(indexes), ...args]);
}

/** A step whose downloads stay out of its layer. */
export function withScratch(id: string, title: string, lines: string[]): Step {
  return {
    id,
    title,
    script: [`mkdir -p ${places.scratch}`, ...lines, `rm -rf ${places.scratch}`].join('\n'),
    env: { UV_CACHE_DIR: `${places.scratch}/uv`, UV_NO_PROGRESS: '1', UV_HTTP_TIMEOUT: '300' },
  };
}
