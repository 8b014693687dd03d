/** Where things are on every machine. Layers hold `/tmp`; nothing else is kept or sure to be writable. */
export const guestPaths = {
  root: '/tmp/twin',
  repo: '/tmp/twin/repo',
  home: '/tmp/twin/home',
  /** Holds one file: the packed library of `verify --package`. */
  library: '/tmp/twin/library',
  /** Toolchains that are put together on the machine. */
  toolchains: '/tmp/twin/toolchains',
  /** Read-only folders that the host supplies, such as toolchains. */
  supplies: '/opt/twin',
  /** The Node that runs twin's own programs. It is not on the `PATH`. */
  node: '/opt/twin/runtime/node',
  /** The project's Node, with `bin/` and `include/`. */
  projectNode: '/opt/twin/node',
} as const;

export const systemPath = [
  '/usr/local/sbin',
  '/usr/local/bin',
  '/usr/sbin',
  '/usr/bin',
  '/sbin',
  '/bin',
  '/opt/twin/runtime/bin',
];
