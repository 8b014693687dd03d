import { guestPaths } from '../../support/guest-paths.js';

const root = `${guestPaths.root}/python`;

/** Where Python's parts are on a machine. */
export const places = {
  root,
  environment: `${root}/env`,
  python: `${root}/env/bin/python`,
  /** Launchers of the tools that live outside the environment. */
  launchers: `${root}/bin`,
  buildTools: `${root}/build`,
  /** Downloads and work files. Each step removes it. */
  scratch: `${root}/scratch`,
  installer: `${root}/install.cjs`,
  /** twin's own uv, which is not on the `PATH`. */
  uv: `${guestPaths.supplies}/uv-resolver/bin/uv`,
} as const;
